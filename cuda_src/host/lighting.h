// Soft shadows and ambient occlusion, from many distant lamps with a coarse shadow map each.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "bvh.h"
#include "raster.h"

namespace host {

class Lamp {
 public:
  // `direction` points at the lamp. The model lies within `radius` of `centre`.
  Lamp(Vec3 direction, double power, Vec3 centre, double radius, const std::vector<Vec3>& points,
       const int64_t* triangles, size_t triangle_count)
      : direction_(unit(direction)), centre_(centre), power_(power), cells_per_unit_((kSide / 2 - 1) / radius),
        depths_(kSide * kSide, -std::numeric_limits<float>::infinity()) {
    // Any slant will do that keeps the grid from lining up with a model's edges.
    right_ = unit(cross(direction_, {0.48, 0.86, -0.17}));
    up_ = cross(direction_, right_);
    std::vector<Vec3> seen(points.size());
    for (size_t i = 0; i < points.size(); ++i) seen[i] = project(points[i]);
    for (const int64_t* t = triangles; t < triangles + 3 * triangle_count; t += 3)
      scan(seen[t[0]], seen[t[1]], seen[t[2]], kSide, kSide, [&](int row, int begin, int end, float z, float step) {
        float* depths = &depths_[row * kSide + begin];
        for (int i = 0; i < end - begin; ++i) depths[i] = std::max(depths[i], z + step * i);
      });
  }

  // The light at `point`, on paper that faces `side` and is shaded as if it faced `normal`.
  // Paper within `slack` of it casts no shadow on it.
  double light(Vec3 point, Vec3 side, Vec3 normal, double slack) const {
    const double facing = dot(normal, direction_);
    if (facing <= 0) return 0;
    const Vec3 at = project(point + side * (slack + kClearance / cells_per_unit_));
    const double x = at.x - 0.5, y = at.y - 0.5;
    if (!(x >= 0 && y >= 0 && x < kSide - 1 && y < kSide - 1)) return power_ * facing;
    const int column = static_cast<int>(x), row = static_cast<int>(y);
    const float* depths = &depths_[row * kSide + column];
    const float u = x - column, v = y - row, z = at.z;
    const auto shadow = [z](float depth) { return std::min(std::max((depth - z) * (1 / kFade), 0.0f), 1.0f); };
    const float dark = (shadow(depths[0]) * (1 - u) + shadow(depths[1]) * u) * (1 - v) +
                       (shadow(depths[kSide]) * (1 - u) + shadow(depths[kSide + 1]) * u) * v;
    return power_ * facing * (1 - dark);
  }

 private:
  static constexpr int kSide = 128;
  static constexpr double kClearance = 1.0;  // Cells between paper and where its shadow is looked up.
  static constexpr float kFade = 1.5f;       // Cells of depth over which a shadow sets in.

  Vec3 project(Vec3 point) const {
    const Vec3 offset = (point - centre_) * cells_per_unit_;
    return {dot(offset, right_) + kSide / 2, dot(offset, up_) + kSide / 2, dot(offset, direction_)};
  }

  Vec3 direction_, right_, up_, centre_;
  double power_, cells_per_unit_;
  std::vector<float> depths_;
};

}  // namespace host
