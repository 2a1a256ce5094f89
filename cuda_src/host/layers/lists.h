// Many short lists in one array.
#pragma once
#include <cstddef>
#include <vector>

namespace layers {

class Lists {
public:
    struct Span {
        const int *first, *last;
        const int* begin() const { return first; }
        const int* end() const { return last; }
    };

    Lists() = default;

    // `visit(add)` calls add(list, item) for every item. It is run twice.
    template <class Visit>
    Lists(std::size_t count, Visit visit) : starts(count + 2) {
        visit([&](int list, int) { ++starts[list + 2]; });
        for (std::size_t n = 2; n < starts.size(); ++n) starts[n] += starts[n - 1];
        items.resize(starts.back());
        visit([&](int list, int item) { items[starts[list + 1]++] = item; });
    }

    Span operator[](int list) const { return {items.data() + starts[list], items.data() + starts[list + 1]}; }

private:
    std::vector<std::size_t> starts;
    std::vector<int> items;
};

}  // namespace layers
