// The nearest points of a point and a triangle, or of two edges.
#pragma once

#include <array>

#include "vec3.h"

namespace host::contact {

using Quad = std::array<Vec3, 4>;
using Weights = std::array<double, 4>;

// How many of a pair's four corners belong to its first part.
enum Kind : int { kPointTriangle = 1, kEdgeEdge = 2 };

inline Vec3 combined(const Weights& w, const Quad& x) { return x[0] * w[0] + x[1] * w[1] + x[2] * w[2] + x[3] * w[3]; }

// The weighted sum of the corners is distance x normal, from the second part to the first.
struct Closest {
  Weights weights;
  Vec3 normal;
  double distance;
};

inline double clamped_ratio(double top, double bottom) { return top <= 0 ? 0 : top >= bottom ? 1 : top / bottom; }

// A tiny gap is mostly rounding along the edge that it is measured to, so that part is taken out.
inline Closest across_edge(const Weights& weights, Vec3 gap, Vec3 edge, bool within) {
  if (within) gap = gap - edge * (dot(gap, edge) / dot(edge, edge));
  const double distance = length(gap);
  return {weights, gap * (distance > 0 ? 1 / distance : 0), distance};
}

inline Closest along_normal(const Weights& weights, Vec3 gap, Vec3 normal) {
  normal = unit(normal);
  const double height = dot(gap, normal);
  return {weights, height < 0 ? normal * -1 : normal, std::abs(height)};
}

inline Closest point_triangle(const Quad& x) {
  const Vec3 u = x[2] - x[1], v = x[3] - x[1], p = x[0] - x[1], normal = cross(u, v);
  const double area = dot(normal, normal), b = dot(cross(p, v), normal), c = dot(cross(u, p), normal);
  if (area > 0 && b >= 0 && c >= 0 && b + c <= area)
    return along_normal({1, (b + c) / area - 1, -b / area, -c / area}, p, normal);
  int from = 1;
  double share = 0, least = HUGE_VAL;
  for (int side = 1; side < 4; ++side) {
    const Vec3 edge = x[side % 3 + 1] - x[side], offset = x[0] - x[side];
    const double along = clamped_ratio(dot(offset, edge), dot(edge, edge));
    const Vec3 gap = offset - edge * along;
    if (dot(gap, gap) < least) least = dot(gap, gap), from = side, share = along;
  }
  const int to = from % 3 + 1;
  Weights weights{1, 0, 0, 0};
  weights[from] = share - 1, weights[to] = -share;
  const Vec3 edge = x[to] - x[from];
  return across_edge(weights, x[0] - x[from] - edge * share, edge, share > 0 && share < 1);
}

// The lines' crossing is found from cross products, which keep their digits when the edges are nearly parallel.
inline Closest edge_edge(const Quad& x) {
  constexpr double kTrustedSineSquared = 1e-8;
  const Vec3 u = x[1] - x[0], v = x[3] - x[2], p = x[0] - x[2], normal = cross(u, v);
  const double uu = dot(u, u), vv = dot(v, v), nn = dot(normal, normal);
  double s = clamped_ratio(dot(cross(v, p), normal), nn);
  const double t = clamped_ratio(dot(p + u * s, v), vv);
  const bool within_second = t > 0 && t < 1;
  if (!within_second) s = clamped_ratio(dot(v * t - p, u), uu);
  const bool within_first = s > 0 && s < 1;
  const Weights weights{1 - s, s, t - 1, -t};
  const Vec3 gap = p + u * s - v * t;
  if (within_first && within_second && nn > kTrustedSineSquared * uu * vv) return along_normal(weights, gap, normal);
  return across_edge(weights, gap, within_second ? v : u, within_first || within_second);
}

inline Closest closest(Kind kind, const Quad& x) { return kind == kEdgeEdge ? edge_edge(x) : point_triangle(x); }

// The width of the empty slab between the parts, across a unit direction. It is never more than their distance.
inline double separation(Kind kind, const Quad& x, Vec3 direction) {
  const double b = dot(x[1] - x[0], direction), c = dot(x[2] - x[0], direction), d = dot(x[3] - x[0], direction);
  return kind == kEdgeEdge ? std::min(0.0, b) - std::max(c, d) : -std::max(b, std::max(c, d));
}

}  // namespace host::contact
