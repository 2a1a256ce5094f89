// Graph walks for the estimate of which layer lies on which.
#include <functional>
#include <numeric>
#include <queue>
#include <utility>
#include <vector>

#include "checked_arrays.h"

namespace nb = nanobind;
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

}  // namespace

NB_MODULE(_stacking, module) {
  using namespace nb::literals;
  module.def("two_colour", two_colour, "signs"_a.noconvert(), "links"_a, "flips"_a);
  module.def("raise_levels", raise_levels, "levels"_a.noconvert(), "links"_a);
}
