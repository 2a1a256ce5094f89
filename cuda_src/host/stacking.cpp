// Graph walks for the estimate of which layer lies on which.
#include <nanobind/stl/array.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <numeric>
#include <queue>
#include <utility>
#include <vector>

#include "checked_arrays.h"
#include "nesting.h"

using namespace host;

namespace {

using Pairs = Array<const int64_t, -1, 2>;

// Gives the linked nodes equal signs, or opposite ones where `flips` says so. Earlier links win a conflict.
void two_colour(Array<int8_t, -1> signs, Pairs links, Array<const bool, -1> flips) {
  require_indices(links, signs.shape(0), "links");
  require(flips.shape(0) == links.shape(0), "flips must have one row for each link");
  std::vector<int64_t> parents(signs.shape(0)), sizes(signs.shape(0), 1);
  std::vector<bool> flipped(signs.shape(0), false);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](int64_t node) {
    bool flip = false;
    for (; parents[node] != node; node = parents[node]) flip ^= flipped[node];
    return std::pair(node, flip);
  };
  for (size_t i = 0; i < links.shape(0); ++i) {
    auto [large, large_flip] = root_of(links(i, 0));
    auto [small, small_flip] = root_of(links(i, 1));
    if (large == small) continue;
    if (sizes[large] < sizes[small]) std::swap(large, small);
    parents[small] = large;
    sizes[large] += sizes[small];
    flipped[small] = large_flip ^ small_flip ^ flips(i);
  }
  for (size_t node = 0; node < parents.size(); ++node) signs(node) = root_of(node).second ? -1 : 1;
}

// Raises levels until the second node of each link is at least 1 above the first.
// A cycle is opened at the node that waits for the fewest others.
void raise_levels(Array<double, -1> levels, Pairs links) {
  const size_t count = levels.shape(0);
  require_indices(links, count, "links");
  std::vector<std::vector<int64_t>> above(count);
  std::vector<int64_t> waiting(count, 0);
  for (size_t i = 0; i < links.shape(0); ++i) {
    above[links(i, 0)].push_back(links(i, 1));
    ++waiting[links(i, 1)];
  }
  using Entry = std::pair<int64_t, int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (size_t node = 0; node < count; ++node) queue.emplace(waiting[node], node);
  std::vector<bool> placed(count, false);
  while (!queue.empty()) {
    const int64_t node = queue.top().second;
    queue.pop();
    if (placed[node]) continue;
    placed[node] = true;
    for (int64_t next : above[node]) {
      if (placed[next]) continue;
      levels(next) = std::max(levels(next), levels(node) + 1);
      queue.emplace(--waiting[next], next);
    }
  }
}

std::vector<Link> nest(Points positions, Array<const int64_t, -1, 3> triangles, Points ups, Array<const int64_t, -1> layers,
                       Pairs creases, Pairs crease_triangles, Array<const double, -1> levels, double reach, double slack,
                       int64_t steps) {
  const size_t count = triangles.shape(0);
  require(ups.shape(0) == count && layers.shape(0) == count, "an array does not have one row for each triangle");
  require(crease_triangles.shape(0) == creases.shape(0), "crease_triangles must have one row for each crease");
  require(std::isfinite(slack), "slack must be finite");
  require_finite(positions, "positions");
  require_finite(levels, "levels");
  require_indices(triangles, positions.shape(0), "triangles");
  require_indices(creases, positions.shape(0), "creases");
  require_indices(crease_triangles, count, "crease_triangles", kBeyond);
  require_indices(layers, levels.shape(0), "layers");
  nb::gil_scoped_release unlocked;

  std::vector<Leaf> leaves(count);
  for (size_t t = 0; t < count; ++t) {
    for (int i = 0; i < 3; ++i) leaves[t].corners[i] = point_at(positions, triangles(t, i));
    leaves[t].up = point_at(ups, t);
    leaves[t].layer = layers(t);
  }
  std::vector<Fold> folds;
  std::vector<Link> links;
  for (size_t i = 0; i < creases.shape(0); ++i) {
    const int64_t lower = crease_triangles(i, 0), upper = crease_triangles(i, 1);
    require(std::max(lower, upper) != kBeyond, "a crease has no triangle");
    const Leaf& leaf = leaves[lower == kBeyond ? upper : lower];
    const Vec3 from = point_at(positions, creases(i, 0)), to = point_at(positions, creases(i, 1));
    const Vec3 across = unit(cross(leaf.up, to - from));
    const double side = dot(across, leaf.corners[0] + leaf.corners[1] + leaf.corners[2] - from * 3);
    const auto layer_of = [&](int64_t t) { return t == kBeyond ? kBeyond : leaves[t].layer; };
    folds.push_back({from, to, leaf.up, across * std::copysign(1.0, side), {layer_of(lower), layer_of(upper)}});
    if (!folds.back().is_wall()) links.push_back(folds.back().layers);
  }
  return Nesting(levels.shape(0), links, find_meetings(leaves, folds, reach, slack, steps)).settle(levels.data(), steps);
}

}  // namespace

NB_MODULE(_stacking, module) {
  using namespace nb::literals;
  module.def("two_colour", two_colour, "signs"_a.noconvert(), "links"_a, "flips"_a);
  module.def("raise_levels", raise_levels, "levels"_a.noconvert(), "links"_a);
  module.def("nest", nest, "positions"_a, "triangles"_a, "ups"_a, "layers"_a, "creases"_a, "crease_triangles"_a,
             "levels"_a, "reach"_a, "slack"_a, "steps"_a);
}
