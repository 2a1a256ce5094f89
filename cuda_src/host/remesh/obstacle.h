// Nearest points and signed distances to a triangle mesh.
// The sign is that of the angle-weighted pseudo-normal (Baerentzen and Aanaes 2005).
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "bvh.h"

namespace remesh {

using host::Box;
using host::Vec3;
using Corners = std::array<Vec3, 3>;
using Triple = std::array<int, 3>;

struct Nearest {
  int triangle = -1;  // -1 if nothing is within reach.
  double distance = Box::kFar;  // Negative inside.
  Vec3 point{0, 0, 0}, normal{0, 0, 0};  // The normal is the way in which the distance grows.
};

inline Box box_of(const Corners& corners) { return Box().with(corners[0]).with(corners[1]).with(corners[2]); }
inline Vec3 normal_of(const Corners& c) { return unit(cross(c[1] - c[0], c[2] - c[0])); }

// Whether a side of `a` passes through `b`.
inline bool pierces(const Corners& a, const Corners& b) {
  const Vec3 normal = cross(b[1] - b[0], b[2] - b[0]);
  for (int i = 0; i < 3; ++i) {
    const Vec3 from = a[i], to = a[(i + 1) % 3];
    const double start = dot(from - b[0], normal), end = dot(to - b[0], normal);
    if (!(start * end < 0)) continue;
    const Vec3 hole = from + (to - from) * (start / (start - end));
    bool inside = true;
    for (int j = 0; j < 3; ++j) inside &= dot(cross(b[(j + 1) % 3] - b[j], hole - b[j]), normal) >= 0;
    if (inside) return true;
  }
  return false;
}

class Surface {
 public:
  Surface(const std::vector<Vec3>& points, const std::vector<Triple>& triangles)
      : facets_(facets_of(points, triangles)), tree_(boxes_of(facets_)) {}

  // `hint` is a triangle that may be near, or -1. It only saves time.
  Nearest nearest(Vec3 point, double reach, int hint) const {
    double bound = reach * reach;
    Nearest found;
    int feature = 0;
    const auto consider = [&](int index) {
      const Facet& facet = facets_[index];
      const double height = dot(point - facet.corners[0], facet.normals[kInside]);
      if (!(height * height < bound)) return;
      const auto [foot, part] = facet.foot(point);
      const double squared = dot(point - foot, point - foot);
      if (squared < bound) bound = squared, found.triangle = index, found.point = foot, feature = part;
    };
    if (hint >= 0) consider(hint);
    tree_.each_within(point, bound, consider);
    if (found.triangle < 0) return found;

    const Facet& facet = facets_[found.triangle];
    const Vec3 offset = point - found.point, outward = facet.normals[feature];
    // Beyond the rim of an open surface there is no inside.
    const double sign = !facet.on_rim[feature] && dot(offset, outward) < 0 ? -1 : 1;
    found.distance = sign * std::sqrt(bound);
    const bool touching = bound <= kTouching * kTouching * dot(point, point);
    found.normal = feature == kInside || touching ? outward : offset * (1 / found.distance);
    return found;
  }

  bool crosses(const Corners& triangle) const {
    bool crossed = false;
    tree_.each_meeting(box_of(triangle), [&](int index) {
      crossed = crossed || pierces(triangle, facets_[index].corners) || pierces(facets_[index].corners, triangle);
    });
    return crossed;
  }

 private:
  // A triangle's features are its corners 0 to 2, the sides that start at them, and its inside.
  static constexpr int kSides = 3, kInside = 6;
  static constexpr double kTouching = 1e-12;  // Of the coordinates: an offset this small is rounding, and has no direction.

  struct Facet {
    Corners corners;
    std::array<Vec3, 7> normals;
    std::array<bool, 7> on_rim;

    // The nearest point and its feature, by Voronoi regions.
    std::pair<Vec3, int> foot(Vec3 p) const {
      const auto& [a, b, c] = corners;
      const Vec3 u = b - a, v = c - a;
      const double ua = dot(u, p - a), va = dot(v, p - a);
      if (ua <= 0 && va <= 0) return {a, 0};
      const double ub = dot(u, p - b), vb = dot(v, p - b);
      if (ub >= 0 && vb <= ub) return {b, 1};
      const double uc = dot(u, p - c), vc = dot(v, p - c);
      if (vc >= 0 && uc <= vc) return {c, 2};
      if (ua * vb <= ub * va && ua >= 0 && ub <= 0) return {a + u * (ua / (ua - ub)), kSides};
      if (uc * va <= ua * vc && va >= 0 && vc <= 0) return {a + v * (va / (va - vc)), kSides + 2};
      if (ub * vc <= uc * vb && vb >= ub && uc >= vc) return {b + (c - b) * ((vb - ub) / (vb - ub + uc - vc)), kSides + 1};
      return {p - normals[kInside] * dot(p - a, normals[kInside]), kInside};
    }
  };

  static std::vector<Facet> facets_of(const std::vector<Vec3>& points, const std::vector<Triple>& triangles) {
    struct Sum {
      Vec3 normal{0, 0, 0};
      int sides = 0;
      bool on_rim = false;
    };
    std::vector<Sum> at_points(points.size());
    std::unordered_map<int64_t, Sum> at_edges;
    const auto at_side = [&](const Triple& t, int i) -> Sum& {
      return at_edges[int64_t{std::min(t[i], t[(i + 1) % 3])} << 32 | std::max(t[i], t[(i + 1) % 3])];
    };
    std::vector<Facet> facets(triangles.size());
    for (size_t f = 0; f < facets.size(); ++f) {
      const Triple& t = triangles[f];
      const Corners c = facets[f].corners = {points[t[0]], points[t[1]], points[t[2]]};
      const Vec3 normal = facets[f].normals[kInside] = normal_of(c);
      for (int i = 0; i < 3; ++i) {
        const Vec3 u = c[(i + 1) % 3] - c[i], v = c[(i + 2) % 3] - c[i];
        at_points[t[i]].normal = at_points[t[i]].normal + normal * std::atan2(length(cross(u, v)), dot(u, v));
        Sum& side = at_side(t, i);
        side.normal = side.normal + normal, ++side.sides;
      }
    }
    for (const Triple& t : triangles)
      for (int i = 0; i < 3; ++i)
        if (Sum& side = at_side(t, i); side.sides == 1)
          side.on_rim = at_points[t[i]].on_rim = at_points[t[(i + 1) % 3]].on_rim = true;
    for (size_t f = 0; f < facets.size(); ++f)
      for (int feature = 0; feature < kInside; ++feature) {
        const Sum& sum = feature < kSides ? at_points[triangles[f][feature]] : at_side(triangles[f], feature - kSides);
        facets[f].normals[feature] = unit(sum.normal), facets[f].on_rim[feature] = sum.on_rim;
      }
    return facets;
  }

  static std::vector<Box> boxes_of(const std::vector<Facet>& facets) {
    std::vector<Box> boxes;
    for (const Facet& facet : facets) boxes.push_back(box_of(facet.corners));
    return boxes;
  }

  std::vector<Facet> facets_;
  host::Bvh tree_;
};

// A surface that is turned and then shifted. Queries are moved instead, so its tree is never rebuilt.
class Obstacle {
 public:
  Obstacle(const Surface& surface, const Corners& rotation_rows, Vec3 shift)
      : surface_(&surface), rows_(rotation_rows), shift_(shift) {}

  Nearest nearest(Vec3 point, double reach) {
    Nearest found = surface_->nearest(inward(point), reach, last_);
    if (found.triangle < 0) return found;
    last_ = found.triangle;
    found.point = turned(found.point) + shift_, found.normal = turned(found.normal);
    return found;
  }
  bool crosses(const Corners& c) const { return surface_->crosses({inward(c[0]), inward(c[1]), inward(c[2])}); }

 private:
  Vec3 turned(Vec3 a) const { return {dot(rows_[0], a), dot(rows_[1], a), dot(rows_[2], a)}; }
  Vec3 inward(Vec3 point) const {
    const Vec3 a = point - shift_;
    return rows_[0] * a.x + rows_[1] * a.y + rows_[2] * a.z;
  }

  const Surface* surface_;
  Corners rows_;
  Vec3 shift_;
  int last_ = -1;
};

// The least signed distance over several obstacles.
inline Nearest nearest_of(std::vector<Obstacle>& obstacles, Vec3 point, double reach) {
  Nearest best;
  for (Obstacle& obstacle : obstacles)
    if (const Nearest found = obstacle.nearest(point, reach); found.distance < best.distance) best = found;
  return best;
}

}  // namespace remesh
