// Arrays from and to Python, and the checks that keep bad ones from crashing native code.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "vec3.h"

namespace nb = nanobind;

namespace host {

template <class T, nb::ssize_t... Shape>
using Array = nb::ndarray<T, nb::shape<Shape...>, nb::c_contig, nb::device::cpu>;

using Points = Array<const double, -1, 3>;
using IndexList = Array<const int, -1>;
using IndexRows = Array<const int, -1, -1>;

inline Vec3 point_at(const Points& points, int64_t row) {
  const double* p = points.data() + 3 * row;
  return {p[0], p[1], p[2]};
}

inline void require(bool condition, const std::string& message) {
  if (!condition) throw std::invalid_argument(message);
}

template <class Values>
void require_finite(const Values& values, const std::string& name) {
  bool finite = true;
  for (size_t i = 0, count = values.size(); i < count; ++i) finite &= std::isfinite(values.data()[i]);
  require(finite, name + " must be finite");
}

// Every index must be at least `least`, and under `limit`.
template <class Indices>
void require_indices(const Indices& indices, size_t limit, const std::string& name, int64_t least = 0) {
  bool inside = true;
  for (size_t i = 0, count = indices.size(); i < count; ++i)
    inside &= indices.data()[i] >= least && indices.data()[i] < static_cast<int64_t>(limit);
  require(inside, name + " holds an index out of range");
}

template <class Value>
nb::object to_numpy(std::vector<Value>&& values) {
  auto* owned = new std::vector<Value>(std::move(values));
  const nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<Value>*>(p); });
  return nb::cast(nb::ndarray<nb::numpy, Value>(owned->data(), {owned->size()}, owner));
}

}  // namespace host
