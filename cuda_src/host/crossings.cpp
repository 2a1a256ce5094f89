// Finds the places where paper passes through paper.
#include <nanobind/stl/vector.h>

#include <vector>

#include "bvh.h"
#include "checked_arrays.h"

using namespace host;

namespace {

using Triangles = Array<const int64_t, -1, 3>;
using Edges = Array<const int64_t, -1, 2>;

constexpr int kMissed = -1, kInside = 3;

struct Plate {
  Vec3 corners[3], normal;

  // Both ends must lie over `depth` from the plane. Gives the one side that the hole is within `depth` of,
  // or kInside if it is further in than that from all three.
  int hole_of(Vec3 from, Vec3 to, double depth) const {
    const double start = dot(from - corners[0], normal), end = dot(to - corners[0], normal);
    if (std::min(start, end) >= -depth || std::max(start, end) <= depth) return kMissed;
    const Vec3 hole = from + (to - from) * (start / (start - end));
    int found = kInside;
    for (int i = 0; i < 3; ++i) {
      const Vec3 side = corners[(i + 1) % 3] - corners[i];
      const double inward = dot(cross(side, hole - corners[i]), normal), margin = depth * length(side);
      if (inward > 0 && inward > margin) continue;
      if (!(inward >= -margin) || found != kInside) return kMissed;
      found = i;
    }
    return found;
  }
};

// An edge that meets a triangle's side, as all do where a shape passes through its mirror image. It crosses
// the paper if it goes from front to back of both the side's triangles, and otherwise only brushes a ridge.
struct Graze {
  int64_t low, high;  // the side's vertices
  bool clockwise;     // how the edge passes the triangle, seen along the side from low to high

  bool crosses_with(const Graze& other) const {
    return low == other.low && high == other.high && clockwise != other.clockwise;
  }
};

// Whether every point is within `depth` of every triangle's plane, so that nothing can cross. All the layers of a
// model that is folded flat overlap, and trying them would take longer than folding did.
bool lies_flat(Points positions, const std::vector<Plate>& plates, double depth) {
  if (plates.empty()) return true;
  const Vec3 origin = plates[0].corners[0], normal = plates[0].normal;
  if (!(length(normal) > 0)) return false;
  double height = 0, radius = 0, tilt = 0;
  for (size_t v = 0; v < positions.shape(0); ++v) {
    height = std::max(height, std::abs(dot(point_at(positions, v) - origin, normal)));
    radius = std::max(radius, length(point_at(positions, v) - origin));
  }
  for (const Plate& plate : plates) tilt = std::max(tilt, length(cross(plate.normal, normal)));
  return 2 * (height + radius * tilt) < depth;
}

std::vector<int64_t> crossing_pairs(Points positions, Triangles triangles, Edges edges, double depth) {
  require_finite(positions, "positions");
  require_indices(triangles, positions.shape(0), "triangles");
  require_indices(edges, positions.shape(0), "edges");
  require(depth > 0 && std::isfinite(depth), "depth must be positive");
  nb::gil_scoped_release unlocked;

  std::vector<Plate> plates(triangles.shape(0));
  std::vector<Box> boxes(plates.size());
  for (size_t t = 0; t < plates.size(); ++t) {
    const Vec3 a = point_at(positions, triangles(t, 0)), b = point_at(positions, triangles(t, 1)),
               c = point_at(positions, triangles(t, 2));
    plates[t] = {{a, b, c}, unit(cross(b - a, c - a))};
    boxes[t] = Box().with(a).with(b).with(c).padded(depth);
  }
  if (lies_flat(positions, plates, depth)) return {};
  const Bvh tree(boxes);

  // An edge that shares a vertex with a triangle has an end in its plane, so it never counts.
  std::vector<int64_t> pairs;
  std::vector<Graze> grazes;
  for (int64_t e = 0; e < static_cast<int64_t>(edges.shape(0)); ++e) {
    const Vec3 from = point_at(positions, edges(e, 0)), to = point_at(positions, edges(e, 1));
    grazes.clear();
    tree.each_meeting(Segment(from, to), [&](int32_t t) {
      const int side = plates[t].hole_of(from, to, depth);
      if (side == kMissed) return;
      bool crosses = side == kInside;
      if (!crosses) {
        const int64_t a = triangles(t, side), b = triangles(t, (side + 1) % 3);
        const Graze graze{std::min(a, b), std::max(a, b), (a < b) == (dot(to - from, plates[t].normal) > 0)};
        for (const Graze& other : grazes) crosses |= graze.crosses_with(other);
        grazes.push_back(graze);
      }
      if (crosses) pairs.insert(pairs.end(), {e, int64_t{t}});
    });
  }
  return pairs;
}

size_t count_crossings(Points positions, Triangles triangles, Edges edges, double depth) {
  return crossing_pairs(positions, triangles, edges, depth).size() / 2;
}

}  // namespace

NB_MODULE(_crossings, module) {
  using namespace nb::literals;
  module.def("count_crossings", count_crossings, "positions"_a, "triangles"_a, "edges"_a, "depth"_a);
  module.def("crossing_pairs", crossing_pairs, "positions"_a, "triangles"_a, "edges"_a, "depth"_a);
}
