// The platform on a GPU, where each thread holds one element. NVRTC has no standard headers.
#pragma once

#define ALWAYS_INLINE
#define DEVICE __device__ __forceinline__
// A template, so that only the kernel that is called is compiled.
#define KERNEL template <int = 0> DEVICE
#ifndef IF_USED
#define IF_USED(table) if constexpr (USED_TERMS >> (table) & 1)
#endif
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

#include "scalars.cuh"
#include "vector.cuh"

template <class Scalar>
using Lanes = Scalar;
template <class Scalar>
constexpr int lane_count = 1;
using Index = int;

extern __shared__ float4 block_memory[];

DEVICE int block_index() { return blockIdx.x; }
DEVICE int thread_index() { return threadIdx.x; }
DEVICE int thread_count() { return BLOCK_THREADS; }
DEVICE void barrier() { __syncthreads(); }

template <class Value>
DEVICE Value* shared_memory() {
    return reinterpret_cast<Value*>(block_memory);
}

DEVICE float logarithm(float a) { return logf(a); }
DEVICE double logarithm(double a) { return log(a); }
DEVICE float arctangent(float y, float x) { return atan2f(y, x); }
DEVICE double arctangent(double y, double x) { return atan2(y, x); }
DEVICE float nearest_whole(float a) { return rintf(a); }
DEVICE double nearest_whole(double a) { return rint(a); }

template <class Scalar>
DEVICE Scalar select(bool which, Scalar a, Scalar b) {
    return which ? a : b;
}

// A table's rows are each read once, so they should not push the vertices out of the caches.
template <class Value>
DEVICE Value load(const Value* from) {
    return __ldcs(from);
}

DEVICE Four<float> load(const Four<float>* from) {
    const float4 row = load(reinterpret_cast<const float4*>(from));
    return {row.x, row.y, row.z, row.w};
}

DEVICE Four<double> load(const Four<double>* from) {
    const double2* const halves = reinterpret_cast<const double2*>(from);
    const double2 low = load(halves), high = load(halves + 1);
    return {low.x, low.y, high.x, high.y};
}

template <class Scalar>
DEVICE void store(Scalar* to, Scalar value) {
    *to = value;
}

template <class Scalar>
DEVICE void store(Four<Scalar>* to, const Vec3<Scalar>& v, Scalar w) {
    *to = {v.x, v.y, v.z, w};
}

// No kernel writes the vectors that its elements fetch, so they may come through the read-only cache.
DEVICE Vec3<float> fetch(const Four<float>* from, Index index) {
    const float4 row = __ldg(reinterpret_cast<const float4*>(from + index));
    return {row.x, row.y, row.z};
}

DEVICE Vec3<double> fetch(const Four<double>* from, Index index) {
    const double2 row = __ldg(reinterpret_cast<const double2*>(from + index));
    return {row.x, row.y, __ldg(&from[index].z)};
}

// Other warps hide the wait for memory.
DEVICE void read_soon(const void*, int) {}
DEVICE void fetch_soon(const void*, Index) {}

// A 16-byte row of int32 indices and float32 constants, in one load.
template <class Scalar>
struct Row {
    int4 lanes;

    DEVICE Row(const void* column, int row) : lanes(load(static_cast<const int4*>(column) + row)) {}
    DEVICE Index index(int lane) const {
        return lane == 0 ? lanes.x : lane == 1 ? lanes.y : lane == 2 ? lanes.z : lanes.w;
    }
    DEVICE Scalar real(int lane) const { return __int_as_float(index(lane)); }
};

template <class Scalar>
struct Sum {
    Four<Scalar> lanes{0, 0, 0, 0};

    DEVICE void add(Four<Scalar> a, Four<Scalar> b, Four<Scalar> c, Four<Scalar> d) {
        lanes = lanes + ((a + b) + (c + d));
    }
    DEVICE Four<Scalar> total() const { return lanes; }
};
