// Scan conversion of triangles. The depth z grows towards the viewer.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "vec3.h"

namespace host {

// The first of `count` cells whose centre is at or after `place`. Safe for any number, even NaN.
inline int first_cell(double place, int count) {
  return place > 0.5 ? static_cast<int>(std::ceil(std::min<double>(place - 0.5, count))) : 0;
}

// Calls span(row, begin, end, depth at begin, depth step) for the cells whose centres the triangle covers.
// Two triangles work out the side that they share alike, so no cell falls between them.
template <class Span>
void scan(Vec3 a, Vec3 b, Vec3 c, int width, int height, Span span) {
  if (b.y < a.y) std::swap(a, b);
  if (c.y < b.y) std::swap(b, c);
  if (b.y < a.y) std::swap(a, b);
  const int top = first_cell(a.y, height), bottom = first_cell(c.y, height);
  if (top >= bottom) return;
  const Vec3 normal = cross(b - a, c - a);
  if (normal.z == 0) return;
  const double step_x = -normal.x / normal.z, step_y = -normal.y / normal.z;
  const auto slope = [](Vec3 from, Vec3 to) { return (to.x - from.x) / (to.y - from.y); };
  const double long_slope = slope(a, c), upper_slope = slope(a, b), lower_slope = slope(b, c);
  for (int row = top; row < bottom; ++row) {
    const double y = row + 0.5, one = a.x + (y - a.y) * long_slope;
    const double other = y < b.y ? a.x + (y - a.y) * upper_slope : b.x + (y - b.y) * lower_slope;
    const int begin = first_cell(std::min(one, other), width), end = first_cell(std::max(one, other), width);
    if (begin < end)
      span(row, begin, end, a.z + (begin + 0.5 - a.x) * step_x + (y - a.y) * step_y, step_x);
  }
}

}  // namespace host
