// A vector register of floats or doubles that behaves like one number.
#pragma once

#ifdef __AVX2__
constexpr int register_bytes = 32;
#else
constexpr int register_bytes = 16;
#endif

template <class Scalar>
constexpr int lane_count = register_bytes / sizeof(Scalar);

template <class Scalar>
struct RegisterOf {
    typedef Scalar Type __attribute__((vector_size(register_bytes)));
};

template <class Scalar>
struct Pack {
    static constexpr int width = lane_count<Scalar>;
    using Register = typename RegisterOf<Scalar>::Type;
    using Mask = decltype(Register{} < Register{});

    Register lanes;

    Pack() = default;
    // Spelt out, or the compiler copies a struct of packs through memory, in halves.
    DEVICE Pack(const Pack& other) : lanes(other.lanes) {}
    DEVICE Pack& operator=(const Pack& other) { return lanes = other.lanes, *this; }
    DEVICE Pack(Register value) : lanes(value) {}
    DEVICE Pack(Scalar value) : lanes(value - Register{}) {}

    friend DEVICE Pack operator-(Pack a) { return -a.lanes; }
    friend DEVICE Pack operator+(Pack a, Pack b) { return a.lanes + b.lanes; }
    friend DEVICE Pack operator-(Pack a, Pack b) { return a.lanes - b.lanes; }
    friend DEVICE Pack operator*(Pack a, Pack b) { return a.lanes * b.lanes; }
    friend DEVICE Pack operator/(Pack a, Pack b) { return a.lanes / b.lanes; }
    friend DEVICE Mask operator>(Pack a, Pack b) { return a.lanes > b.lanes; }
    friend DEVICE Pack select(Mask which, Pack a, Pack b) { return which ? a.lanes : b.lanes; }
    friend DEVICE Pack larger(Pack a, Pack b) {
#ifdef __AVX2__
        if constexpr (sizeof(Scalar) == 4) return _mm256_max_ps(a.lanes, b.lanes);
#endif
        return a.lanes > b.lanes ? a.lanes : b.lanes;
    }
    friend DEVICE Pack smaller(Pack a, Pack b) {
#ifdef __AVX2__
        if constexpr (sizeof(Scalar) == 4) return _mm256_min_ps(a.lanes, b.lanes);
#endif
        return a.lanes < b.lanes ? a.lanes : b.lanes;
    }
    friend DEVICE Pack reciprocal(Pack a) { return Scalar(1) / a.lanes; }
    friend DEVICE Pack square_root(Pack a) {
#ifdef __AVX2__
        if constexpr (sizeof(Scalar) == 4) return _mm256_sqrt_ps(a.lanes);
        else return _mm256_sqrt_pd(a.lanes);
#else
        UNROLL for (int lane = 0; lane < width; ++lane) a.lanes[lane] = square_root(a.lanes[lane]);
        return a;
#endif
    }
};

template <class Scalar>
DEVICE Pack<Scalar> load(const Scalar* from) {
    Pack<Scalar> pack;
    __builtin_memcpy(&pack.lanes, from, register_bytes);
    return pack;
}

template <class Scalar>
DEVICE void store(Scalar* to, Pack<Scalar> pack) {
    __builtin_memcpy(to, &pack.lanes, register_bytes);
}
