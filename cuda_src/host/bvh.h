// A bounding volume hierarchy over anything that has a box. Coordinates must be finite.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "vec3.h"

namespace host {

// Axis-aligned, and empty until something is added.
struct Box {
  static constexpr double kFar = std::numeric_limits<double>::infinity();
  Vec3 low{kFar, kFar, kFar}, high{-kFar, -kFar, -kFar};

  Box with(Vec3 point) const { return {lowest(low, point), highest(high, point)}; }
  Box with(const Box& other) const { return {lowest(low, other.low), highest(high, other.high)}; }
  Box padded(double margin) const {
    const Vec3 pad{margin, margin, margin};
    return {low - pad, high + pad};
  }
  Vec3 centre() const { return low * 0.5 + high * 0.5; }
  bool meets(const Box& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
           low.z <= other.high.z && other.low.z <= high.z;
  }
  double squared_distance(Vec3 point) const {
    const Vec3 outside = highest(highest(low - point, point - high), {0, 0, 0});
    return dot(outside, outside);
  }
};

// Meets far fewer boxes than its own box does, when it is long and slanted.
class Segment {
 public:
  Segment(Vec3 from, Vec3 to) : bounds_(Box().with(from).with(to)), middle_((from + to) * 0.5), half_((to - from) * 0.5) {}

  // By separating axes: those of the box, and their cross products with the segment.
  bool meets(const Box& box) const {
    if (!bounds_.meets(box)) return false;
    const Vec3 reach = (box.high - box.low) * 0.5, apart = cross(half_, middle_ - box.centre());
    const Vec3 span{std::abs(half_.x), std::abs(half_.y), std::abs(half_.z)};
    return std::abs(apart.x) <= reach.y * span.z + reach.z * span.y &&
           std::abs(apart.y) <= reach.x * span.z + reach.z * span.x &&
           std::abs(apart.z) <= reach.x * span.y + reach.y * span.x;
  }

 private:
  Box bounds_;
  Vec3 middle_, half_;
};

class Bvh {
 public:
  explicit Bvh(const std::vector<Box>& boxes) {
    items_.reserve(boxes.size());
    for (const Box& box : boxes) items_.push_back({box, static_cast<int32_t>(items_.size())});
    if (!items_.empty()) build(0, static_cast<int32_t>(items_.size()));
  }

  // Calls visit(index) for each box that `shape.meets`, in an order that repeats.
  template <class Shape, class Visit>
  void each_meeting(const Shape& shape, Visit visit) const {
    for (size_t at = 0; at < nodes_.size();) {
      const Node& node = nodes_[at];
      if (!shape.meets(node.box)) {
        at = node.after;
        continue;
      }
      if (node.end - node.begin <= kLeafSize)
        for (int32_t i = node.begin; i < node.end; ++i)
          if (shape.meets(items_[i].box)) visit(items_[i].index);
      ++at;
    }
  }

  // Calls visit(index) for each box whose squared distance from `point` is under `bound`, near ones first.
  // `visit` may lower the bound.
  template <class Visit>
  void each_within(Vec3 point, const double& bound, Visit visit) const {
    if (nodes_.empty()) return;
    struct Waiting {
      size_t node;
      double distance;
    } stack[kMostDepth];
    int count = 0;
    stack[count++] = {0, nodes_[0].box.squared_distance(point)};
    while (count) {
      const Waiting next = stack[--count];
      if (!(next.distance < bound)) continue;
      const Node& node = nodes_[next.node];
      if (node.end - node.begin <= kLeafSize) {
        for (int32_t i = node.begin; i < node.end; ++i)
          if (items_[i].box.squared_distance(point) < bound) visit(items_[i].index);
        continue;
      }
      const size_t left = next.node + 1, right = nodes_[left].after;
      const Waiting a{left, nodes_[left].box.squared_distance(point)}, b{right, nodes_[right].box.squared_distance(point)};
      stack[count++] = a.distance < b.distance ? b : a;
      stack[count++] = a.distance < b.distance ? a : b;
    }
  }

  // Calls visit(a, b) once for each two boxes that meet.
  template <class Visit>
  void each_pair(Visit visit) const {
    for (size_t leaf = 0; leaf < nodes_.size(); ++leaf) {
      const Node& own = nodes_[leaf];
      if (own.end - own.begin > kLeafSize) continue;
      for (size_t at = leaf; at < nodes_.size();) {
        const Node& node = nodes_[at];
        if (!own.box.meets(node.box)) {
          at = node.after;
          continue;
        }
        if (node.end - node.begin <= kLeafSize)
          for (int32_t i = own.begin; i < own.end; ++i)
            for (int32_t j = std::max(node.begin, i + 1); j < node.end; ++j)
              if (items_[i].box.meets(items_[j].box)) visit(items_[i].index, items_[j].index);
        ++at;
      }
    }
  }

 private:
  static constexpr int kMostDepth = 40;  // Halving an int32 count takes fewer levels.
  static constexpr int32_t kLeafSize = 4;

  struct Item {
    Box box;
    int32_t index;
  };

  // Stored depth first, so a search needs no stack: `after` is the first node outside this subtree.
  struct Node {
    Box box;
    int32_t begin, end;
    size_t after;
  };

  // Halving by count keeps the depth logarithmic even when every box is the same.
  void build(int32_t begin, int32_t end) {
    Box bounds, centres;
    for (int32_t i = begin; i < end; ++i) {
      bounds = bounds.with(items_[i].box);
      centres = centres.with(items_[i].box.centre());
    }
    const size_t self = nodes_.size();
    nodes_.push_back({bounds, begin, end, 0});
    if (end - begin > kLeafSize) {
      const Vec3 spread = centres.high - centres.low;
      const int axis = spread.x >= std::max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2;
      const int32_t middle = begin + (end - begin) / 2;
      std::nth_element(items_.begin() + begin, items_.begin() + middle, items_.begin() + end,
                       [axis](const Item& a, const Item& b) { return a.box.centre()[axis] < b.box.centre()[axis]; });
      build(begin, middle);
      build(middle, end);
    }
    nodes_[self].after = nodes_.size();
  }

  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace host
