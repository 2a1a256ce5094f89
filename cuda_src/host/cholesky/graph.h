// Which vertices share a block of the matrix.
#pragma once
#include <numeric>
#include <vector>

class Graph {
  public:
    struct Neighbours {
        const int *first, *last;
        const int* begin() const { return first; }
        const int* end() const { return last; }
    };

    Graph() = default;

    // From the blocks on and above the diagonal, in compressed rows.
    Graph(int size, const int* row_starts, const int* columns) : starts(size + 2) {
        const auto for_each_pair = [&](auto visit) {
            for (int row = 0; row < size; ++row) {
                for (int n = row_starts[row] + 1; n < row_starts[row + 1]; ++n) visit(row, columns[n]), visit(columns[n], row);
            }
        };
        for_each_pair([&](int v, int) { ++starts[v + 2]; });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        neighbours.resize(starts.back());
        for_each_pair([&](int v, int u) { neighbours[starts[v + 1]++] = u; });
        starts.pop_back();
    }

    int size() const { return int(starts.size()) - 1; }
    Neighbours around(int v) const { return {neighbours.data() + starts[v], neighbours.data() + starts[v + 1]}; }

    // The graph on some of the vertices, numbered as they are listed.
    Graph within(const std::vector<int>& vertices) const {
        std::vector<int> number(size(), -1);
        for (int n = 0; n < int(vertices.size()); ++n) number[vertices[n]] = n;
        Graph part;
        for (const int v : vertices) {
            for (const int u : around(v)) {
                if (number[u] >= 0) part.neighbours.push_back(number[u]);
            }
            part.starts.push_back(part.neighbours.size());
        }
        return part;
    }

  private:
    std::vector<std::size_t> starts{0};
    std::vector<int> neighbours;
};
