// creaselab_kernels._topology: index work that is done once for each lattice.
#include <nanobind/stl/vector.h>

#include <optional>

#include "sparsity.h"
#include "tiling.h"

using host::IndexList;
using host::to_numpy;

namespace {

nb::object components(int count, const IndexRows& pairs) {
    if (pairs.shape(1) != 2) throw std::invalid_argument("pairs must have two columns");
    host::require(count >= 0, "the count must not be negative");
    host::require_indices(pairs, count, "pairs");
    std::vector<int> lowest(count);
    std::iota(lowest.begin(), lowest.end(), 0);
    const auto root = [&](int n) {
        while (lowest[n] != n) n = lowest[n] = lowest[lowest[n]];
        return n;
    };
    for (std::size_t n = 0; n < pairs.shape(0); ++n) {
        const int a = root(pairs(n, 0)), b = root(pairs(n, 1));
        lowest[std::max(a, b)] = std::min(a, b);
    }
    for (int n = 0; n < count; ++n) lowest[n] = lowest[lowest[n]];
    return to_numpy(std::move(lowest));
}

nb::object find_pairs(const IndexRows& table, const IndexRows& wanted) {
    host::require(table.shape(1) == 2 && wanted.shape(1) == 2, "pairs must have two columns");
    const int* const known = table.data();
    int bits = 1;
    while ((std::size_t(1) << bits) < 3 * table.shape(0)) ++bits;
    std::vector<int> rows(std::size_t(1) << bits, -1);
    // Open addressing, with Fibonacci's hash.
    const auto row_of = [&](const int* pair) -> int& {
        const std::uint64_t key = std::uint64_t(pair[0]) << 32 | std::uint32_t(pair[1]);
        for (std::size_t n = key * 0x9e3779b97f4a7c15 >> (64 - bits);; n = (n + 1) & (rows.size() - 1)) {
            if (rows[n] < 0 || std::equal(pair, pair + 2, known + 2LL * rows[n])) return rows[n];
        }
    };
    for (int row = int(table.shape(0)) - 1; row >= 0; --row) row_of(known + 2LL * row) = row;
    std::vector<std::int64_t> found(wanted.shape(0));
    for (std::size_t n = 0; n < found.size(); ++n) found[n] = row_of(wanted.data() + 2 * n);
    return to_numpy(std::move(found));
}

nb::tuple tile(const std::vector<IndexRows>& stencils, const std::vector<int>& body_ends, int slot_budget) {
    if (body_ends.empty() || body_ends.front() < 1 || !std::is_sorted(body_ends.begin(), body_ends.end())) {
        throw std::invalid_argument("the bodies' ends must rise");
    }
    std::optional<nb::gil_scoped_release> unlocked(std::in_place);
    Tiler tiler(stencils, body_ends.back());
    for (const int end : body_ends) tiler.cover(end, slot_budget);
    unlocked.reset();
    nb::list elements;
    for (std::vector<int>& rows : tiler.elements) elements.append(to_numpy(std::move(rows)));
    return nb::make_tuple(
        to_numpy(std::move(tiler.tile_vertices)), to_numpy(std::move(tiler.tile_rows)), elements,
        to_numpy(std::move(tiler.quad_starts)), to_numpy(std::move(tiler.quads)), tiler.most_slots
    );
}

nb::tuple hessian_pattern(
    const std::vector<IndexRows>& stencils, const IndexList& tile_vertices, const IndexRows& tile_rows,
    const std::vector<IndexList>& elements
) {
    const std::size_t tiles = tile_vertices.size() - 1;
    std::optional<nb::gil_scoped_release> unlocked(std::in_place);
    Sparsity sparsity(stencils, tile_vertices(tiles));
    std::vector<int> destinations;
    std::vector<long long> tile_destinations;
    for (std::size_t tile = 0; tile < tiles; ++tile) {
        tile_destinations.push_back(destinations.size());
        for (std::size_t table = 0; table < stencils.size(); ++table) {
            const int arity = stencils[table].shape(1);
            for (int row = tile_rows(tile, table), last = -1; row < tile_rows(tile + 1, table); ++row) {
                const int element = elements[table](row), first = tile_vertices(tile);
                const bool is_padding = element == last;
                const int end = is_padding ? first : tile_vertices(tile + 1);
                sparsity.route(&stencils[table](element, 0), arity, first, end, destinations);
                last = element;
            }
        }
    }
    unlocked.reset();
    return nb::make_tuple(
        to_numpy(std::move(sparsity.row_starts)), to_numpy(std::move(sparsity.columns)),
        to_numpy(std::move(destinations)), to_numpy(std::move(tile_destinations))
    );
}

}  // namespace

NB_MODULE(_topology, module) {
    module.def("components", &components);
    module.def("find_pairs", &find_pairs);
    module.def("tile", &tile);
    module.def("hessian_pattern", &hessian_pattern);
}
