// Vectors and symmetric tensors in sheet coordinates.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "vec3.h"

namespace remesh {

using host::Vec3;

struct Vec2 {
  double x, y;
};

inline Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
inline Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
inline Vec2 operator*(Vec2 a, double factor) { return {a.x * factor, a.y * factor}; }
inline double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
inline double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
inline double length(Vec2 a) { return std::sqrt(dot(a, a)); }

// 1 for an equilateral triangle, 2 r / (1 + r^2) for one that is squashed by r, and negative if it is inverted.
inline double quality(Vec2 a, Vec2 b, Vec2 c) {
  const Vec2 u = b - a, v = c - a, w = c - b;
  return 2 * std::sqrt(3.0) * cross(u, v) / (dot(u, u) + dot(v, v) + dot(w, w));
}

struct Tensor {
  double xx = 0, xy = 0, yy = 0;

  double between(Vec2 a, Vec2 b) const { return a.x * (xx * b.x + xy * b.y) + a.y * (xy * b.x + yy * b.y); }
  Tensor squared() const { return {xx * xx + xy * xy, xy * (xx + yy), xy * xy + yy * yy}; }

  // The larger comes first.
  std::array<double, 2> eigenvalues() const {
    const double mean = (xx + yy) / 2, half = (xx - yy) / 2, spread = std::sqrt(half * half + xy * xy);
    return {mean + spread, mean - spread};
  }
  Tensor with_eigenvalues(double larger, double smaller) const {
    const double half = (xx - yy) / 2, spread = std::sqrt(half * half + xy * xy), mean = (larger + smaller) / 2;
    const double scale = spread > 0 ? (larger - smaller) / 2 / spread : 0;
    return {mean + scale * half, scale * xy, mean - scale * half};
  }
};

inline Tensor operator+(Tensor a, Tensor b) { return {a.xx + b.xx, a.xy + b.xy, a.yy + b.yy}; }
inline Tensor operator*(Tensor a, double factor) { return {a.xx * factor, a.xy * factor, a.yy * factor}; }
inline Tensor outer(Vec2 a) { return {a.x * a.x, a.x * a.y, a.y * a.y}; }

// Differentiates what varies linearly over a triangle of the sheet.
class Gradient {
 public:
  Gradient(Vec2 a, Vec2 b, Vec2 c) {
    const Vec2 u = b - a, v = c - a;
    const double scale = 1 / cross(u, v);
    of_b_ = Vec2{v.y, -v.x} * scale;
    of_c_ = Vec2{-u.y, u.x} * scale;
  }

  Vec2 of(double a, double b, double c) const { return of_b_ * (b - a) + of_c_ * (c - a); }

  // G^T G, where G is the 3 x 2 gradient.
  Tensor squared(Vec3 a, Vec3 b, Vec3 c) const {
    const Vec3 x = (b - a) * of_b_.x + (c - a) * of_c_.x, y = (b - a) * of_b_.y + (c - a) * of_c_.y;
    return {dot(x, x), dot(x, y), dot(y, y)};
  }

 private:
  Vec2 of_b_, of_c_;
};

}  // namespace remesh
