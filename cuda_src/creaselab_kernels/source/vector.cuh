// Small vectors. `Number` is a scalar, a pack of scalars on the CPU, or a dual of either.
#pragma once

// A row of the vertex arrays: CUDA's float4 or double4, with arithmetic.
template <class Scalar>
struct alignas(16) Four {
    Scalar x, y, z, w;

    friend DEVICE Four operator+(Four a, Four b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
    friend DEVICE Four operator-(Four a, Four b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
    friend DEVICE Four operator*(Scalar s, Four a) { return {s * a.x, s * a.y, s * a.z, s * a.w}; }
    DEVICE Four with_w(Scalar value) const { return {x, y, z, value}; }
};

// The fourth lanes hold other things than geometry, and take no part.
template <class Scalar>
DEVICE Scalar dot(Four<Scalar> a, Four<Scalar> b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class Number>
struct Vec3 {
    Number x, y, z;

    friend DEVICE Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend DEVICE Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend DEVICE Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
    template <class Factor>
    friend DEVICE Vec3 operator*(const Factor& s, const Vec3& a) {
        return {s * a.x, s * a.y, s * a.z};
    }
};

template <class Number>
DEVICE Number dot(const Vec3<Number>& a, const Vec3<Number>& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class Number>
DEVICE Vec3<Number> cross(const Vec3<Number>& a, const Vec3<Number>& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
