// Paper can't pass through a fold. This finds what that says about a stack, and keeps to as much of it as a
// greedy search can in a bounded number of steps. It is an estimate for pictures, and proves nothing.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "bvh.h"

namespace host {

using Link = std::array<int32_t, 2>;  // A lower layer and an upper one.

// A fold joins layer a to layer b above it. Another fold at the same place joins c to d, or, with c == d,
// that layer runs straight past the fold or wall.
using Meeting = std::array<int32_t, 4>;

constexpr int32_t kBeyond = -1;

struct Leaf {
  Vec3 corners[3], up;  // `up` is the unit normal towards higher layers.
  int32_t layer;

  bool covers(Vec3 point, double slack) const {
    int turns = 0;
    for (int i = 0; i < 3; ++i) turns += dot(cross(corners[(i + 1) % 3] - corners[i], point - corners[i]), up) > 0;
    return turns % 3 == 0 && std::abs(dot(point - corners[0], up)) < slack;
  }
};

// A closed crease between two layers; or a wall, where one layer bends up or down out of the stack.
struct Fold {
  Vec3 from, to, up, inward;  // `inward` is the unit vector from the crease into its two layers.
  Link layers;                // A wall has kBeyond on the side towards which it bends.

  bool is_wall() const { return layers[0] == kBeyond || layers[1] == kBeyond; }
  bool passes(Vec3 point, double reach, double slack) const {
    return dot(point - from, to - from) > 0 && dot(point - to, from - to) > 0 &&
           std::abs(dot(point - from, inward)) < reach && std::abs(dot(point - from, up)) < slack;
  }
};

// Looks `reach` to either side of a few points of each fold, through layers within `slack` of its plane.
// Gives up, with what it has, once it has looked at about `steps` leaves and folds.
inline std::vector<Meeting> find_meetings(const std::vector<Leaf>& leaves, const std::vector<Fold>& folds, double reach,
                                          double slack, int64_t steps) {
  constexpr double kAligned = 0.99;  // The cosine between directions that count as one.
  std::vector<Box> leaf_boxes, fold_boxes;
  for (const Leaf& leaf : leaves)
    leaf_boxes.push_back(Box().with(leaf.corners[0]).with(leaf.corners[1]).with(leaf.corners[2]).padded(slack));
  for (const Fold& fold : folds) fold_boxes.push_back(Box().with(fold.from).with(fold.to).padded(slack));
  const Bvh leaf_tree(leaf_boxes), fold_tree(fold_boxes);

  std::vector<Meeting> meetings;
  for (const Fold& fold : folds)
    for (double share : {0.13, 0.47, 0.88}) {
      if (steps <= 0) break;
      const Vec3 point = fold.from + (fold.to - fold.from) * share;
      const auto meet = [&](int32_t c, int32_t d) {
        const auto [a, b] = fold.layers;
        if (a != b && a != c && a != d && b != c && b != d) meetings.push_back({a, b, c, d});
      };
      const auto layers_at = [&](Vec3 place) {
        std::vector<int32_t> layers;
        leaf_tree.each_meeting(Box().with(place), [&](int32_t i) {
          --steps;
          if (dot(leaves[i].up, fold.up) > kAligned && leaves[i].covers(place, slack)) layers.push_back(leaves[i].layer);
        });
        std::sort(layers.begin(), layers.end());
        return layers;
      };
      const std::vector<int32_t> outside = layers_at(point - fold.inward * reach);
      for (int32_t layer : layers_at(point + fold.inward * reach))
        if (std::binary_search(outside.begin(), outside.end(), layer)) meet(layer, layer);
      if (fold.is_wall()) continue;
      fold_tree.each_meeting(Box().with(point), [&](int32_t i) {
        --steps;
        const Fold& other = folds[i];
        if (!other.is_wall() && dot(other.up, fold.up) > kAligned && dot(other.inward, fold.inward) > kAligned &&
            other.passes(point, reach / 2, slack))
          meet(other.layers[0], other.layers[1]);
      });
    }
  std::sort(meetings.begin(), meetings.end());
  meetings.erase(std::unique(meetings.begin(), meetings.end()), meetings.end());
  return meetings;
}

// A partial order of layers, and the meetings that it has yet to settle.
class Nesting {
 public:
  Nesting(int32_t count, const std::vector<Link>& links, std::vector<Meeting> meetings)
      : count_(count), words_((count + 63) / 64), above_(size_t(count) * words_, 0), open_(std::move(meetings)) {
    for (Link link : links) add(link);
  }

  // Takes each open choice the way that `levels` leans, unless another way leads to fewer conflicts.
  std::vector<Link> settle(const double* levels, int64_t steps) {
    propagate(steps);
    while (!open_.empty() && steps > 0) {
      std::vector<Way> ways;
      for (const Way& way : ways_of(open_.back()))
        if (possible(way)) ways.push_back(way);
      const auto lean = [&](const Way& way) {
        return std::min(levels[way[0][1]] - levels[way[0][0]], levels[way[1][1]] - levels[way[1][0]]);
      };
      std::stable_sort(ways.begin(), ways.end(), [&](const Way& a, const Way& b) { return lean(a) > lean(b); });
      open_.pop_back();
      std::vector<Nesting> trials;
      for (const Way& way : ways) {
        Nesting& trial = trials.emplace_back(*this);
        steps -= above_.size() / 8;
        for (Link link : way) trial.add(link);
        trial.propagate(steps);
        if (trial.conflicts_ == conflicts_) break;
      }
      const auto fewer = [](const Nesting& a, const Nesting& b) { return a.conflicts_ < b.conflicts_; };
      if (!trials.empty()) *this = std::move(*std::min_element(trials.begin(), trials.end(), fewer));
    }
    return links_;
  }

 private:
  using Way = std::array<Link, 2>;  // Both links must hold.

  // One lies wholly over or under the other, or one fold lies inside the other.
  static std::array<Way, 4> ways_of(const Meeting& meeting) {
    const auto [a, b, c, d] = meeting;
    const Way over{{{b, c}, {b, c}}}, under{{{d, a}, {d, a}}}, never{{{c, c}, {c, c}}};
    if (a == kBeyond) return {over, never, never, never};
    if (b == kBeyond) return {under, never, never, never};
    if (c == d) return {over, under, never, never};
    return {over, under, Way{{{a, c}, {d, b}}}, Way{{{c, a}, {b, d}}}};
  }

  bool below(int32_t low, int32_t high) const { return above_[size_t(low) * words_ + high / 64] >> high % 64 & 1; }
  bool holds(const Way& way) const { return below(way[0][0], way[0][1]) && below(way[1][0], way[1][1]); }
  bool possible(Link link) const { return link[0] != link[1] && !below(link[1], link[0]); }
  bool possible(const Way& way) const { return possible(way[0]) && possible(way[1]); }

  // A link that would close a cycle is left out.
  void add(Link link) {
    const auto [low, high] = link;
    if (!possible(link) || below(low, high)) return;
    links_.push_back(link);
    for (int32_t layer = 0; layer < count_; ++layer) {
      if ((layer != low && !below(layer, low)) || below(layer, high)) continue;
      uint64_t* row = &above_[size_t(layer) * words_];
      for (int32_t word = 0; word < words_; ++word) row[word] |= above_[size_t(high) * words_ + word];
      row[high / 64] |= uint64_t{1} << high % 64;
    }
  }

  // Applies each meeting that has one way left, until nothing changes.
  void propagate(int64_t& steps) {
    const auto settled = [&](const Meeting& meeting) {
      const std::array<Way, 4> ways = ways_of(meeting);
      const Way* last = nullptr;
      int left = 0;
      for (const Way& way : ways) {
        if (holds(way)) return true;
        if (possible(way)) ++left, last = &way;
      }
      if (left == 1)
        for (Link link : *last) add(link);
      conflicts_ += left == 0;
      return left <= 1;
    };
    size_t known;
    do {
      known = links_.size();
      steps -= open_.size();
      open_.erase(std::remove_if(open_.begin(), open_.end(), settled), open_.end());
    } while (links_.size() > known && steps > 0);
  }

  int32_t count_, words_;
  std::vector<uint64_t> above_;  // One row of bits for each layer.
  std::vector<Meeting> open_;
  std::vector<Link> links_;
  int64_t conflicts_ = 0;
};

}  // namespace host
