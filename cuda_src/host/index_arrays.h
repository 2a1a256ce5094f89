// Index arrays between NumPy and C++.
#pragma once
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <stdexcept>
#include <vector>

namespace nb = nanobind;

using IndexList = nb::ndarray<const int, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using IndexRows = nb::ndarray<const int, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <class Array>
void check_indices(const Array& indices, int count) {
    for (std::size_t n = 0; n < indices.size(); ++n) {
        if (indices.data()[n] < 0 || indices.data()[n] >= count) throw std::invalid_argument("an index is out of range");
    }
}

template <class Value>
nb::object to_numpy(std::vector<Value>&& values) {
    auto* owned = new std::vector<Value>(std::move(values));
    const nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<Value>*>(p); });
    return nb::cast(nb::ndarray<nb::numpy, Value>(owned->data(), {owned->size()}, owner));
}
