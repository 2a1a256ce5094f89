// Counts the places where paper passes through paper.
#include <vector>

#include "bvh.h"
#include "checked_arrays.h"

namespace nb = nanobind;
using namespace host;

namespace {

struct Plate {
  Vec3 corners[3], normal;

  // Both ends must lie over `depth` from the plane, and the hole over `depth` from every side.
  bool pierced_by(Vec3 from, Vec3 to, double depth) const {
    const double start = dot(from - corners[0], normal), end = dot(to - corners[0], normal);
    if (std::min(start, end) >= -depth || std::max(start, end) <= depth) return false;
    const Vec3 hole = from + (to - from) * (start / (start - end));
    for (int i = 0; i < 3; ++i) {
      const Vec3 side = corners[(i + 1) % 3] - corners[i];
      const double inward = dot(cross(side, hole - corners[i]), normal);
      if (!(inward > 0 && inward > depth * length(side))) return false;
    }
    return true;
  }
};

int64_t count_crossings(Points positions, Array<const int64_t, -1, 3> triangles, Array<const int64_t, -1, 2> edges,
                        double depth) {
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
  const Bvh tree(boxes);

  // An edge that shares a vertex with a triangle has an end in its plane, so it never counts.
  int64_t count = 0;
  for (size_t e = 0; e < edges.shape(0); ++e) {
    const Vec3 from = point_at(positions, edges(e, 0)), to = point_at(positions, edges(e, 1));
    tree.each_meeting(Segment(from, to), [&](int32_t t) { count += plates[t].pierced_by(from, to, depth); });
  }
  return count;
}

}  // namespace

NB_MODULE(_crossings, module) {
  module.def("count_crossings", count_crossings, nb::arg("positions"), nb::arg("triangles"), nb::arg("edges"),
             nb::arg("depth"));
}
