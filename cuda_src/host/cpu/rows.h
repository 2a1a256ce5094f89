// Between rows of four in memory and packs in registers. Whole rows are loaded and transposed, which is
// several times faster than the processor's gather instructions.
#pragma once

// One vertex index for each lane: a column of consecutive 16-byte rows.
struct Index {
    const int* first;
    DEVICE int operator[](int lane) const { return first[4 * lane]; }
};

// The rows at(0), at(1), ... with one lane for each.
template <class Scalar, class At>
DEVICE Four<Pack<Scalar>> transposed(At at) {
    Four<Pack<Scalar>> columns;
    UNROLL for (int lane = 0; lane < lane_count<Scalar>; ++lane) {
        const auto* row = at(lane);
        columns.x.lanes[lane] = row[0];
        columns.y.lanes[lane] = row[1];
        columns.z.lanes[lane] = row[2];
        columns.w.lanes[lane] = row[3];
    }
    return columns;
}

template <class Scalar>
DEVICE void store(Four<Scalar>* to, const Vec3<Pack<Scalar>>& v, Pack<Scalar> w) {
    UNROLL for (int lane = 0; lane < lane_count<Scalar>; ++lane) {
        to[lane] = {v.x.lanes[lane], v.y.lanes[lane], v.z.lanes[lane], w.lanes[lane]};
    }
}

template <class Scalar, class At>
DEVICE Four<Pack<Scalar>> load_rows(At at) {
#ifdef __AVX2__
    if constexpr (sizeof(Scalar) == 4) {
        __m256 r[4];
        UNROLL for (int n = 0; n < 4; ++n) r[n] = _mm256_loadu2_m128(at(n + 4), at(n));
        const __m256 a = _mm256_unpacklo_ps(r[0], r[1]), b = _mm256_unpacklo_ps(r[2], r[3]);
        const __m256 c = _mm256_unpackhi_ps(r[0], r[1]), d = _mm256_unpackhi_ps(r[2], r[3]);
        return {{_mm256_shuffle_ps(a, b, 0x44)}, {_mm256_shuffle_ps(a, b, 0xee)},
                {_mm256_shuffle_ps(c, d, 0x44)}, {_mm256_shuffle_ps(c, d, 0xee)}};
    } else if constexpr (sizeof(*at(0)) == 8) {
        const __m256d a = _mm256_loadu2_m128d(at(2), at(0)), b = _mm256_loadu2_m128d(at(3), at(1));
        const __m256d c = _mm256_loadu2_m128d(at(2) + 2, at(0) + 2), d = _mm256_loadu2_m128d(at(3) + 2, at(1) + 2);
        return {{_mm256_unpacklo_pd(a, b)}, {_mm256_unpackhi_pd(a, b)},
                {_mm256_unpacklo_pd(c, d)}, {_mm256_unpackhi_pd(c, d)}};
    }
#endif
    return transposed<Scalar>(at);
}

#ifdef __AVX2__
DEVICE void store(Four<float>* to, const Vec3<Pack<float>>& v, Pack<float> w) {
    const __m256 a = _mm256_unpacklo_ps(v.x.lanes, v.y.lanes), b = _mm256_unpacklo_ps(v.z.lanes, w.lanes);
    const __m256 c = _mm256_unpackhi_ps(v.x.lanes, v.y.lanes), d = _mm256_unpackhi_ps(v.z.lanes, w.lanes);
    const __m256 r[] = {_mm256_shuffle_ps(a, b, 0x44), _mm256_shuffle_ps(a, b, 0xee),
                        _mm256_shuffle_ps(c, d, 0x44), _mm256_shuffle_ps(c, d, 0xee)};
    UNROLL for (int n = 0; n < 4; ++n) _mm256_storeu2_m128(&to[n + 4].x, &to[n].x, r[n]);
}

DEVICE void store(Four<double>* to, const Vec3<Pack<double>>& v, Pack<double> w) {
    _mm256_storeu2_m128d(&to[2].x, &to[0].x, _mm256_unpacklo_pd(v.x.lanes, v.y.lanes));
    _mm256_storeu2_m128d(&to[3].x, &to[1].x, _mm256_unpackhi_pd(v.x.lanes, v.y.lanes));
    _mm256_storeu2_m128d(&to[2].z, &to[0].z, _mm256_unpacklo_pd(v.z.lanes, w.lanes));
    _mm256_storeu2_m128d(&to[3].z, &to[1].z, _mm256_unpackhi_pd(v.z.lanes, w.lanes));
}
#endif

template <class Scalar>
DEVICE Four<Pack<Scalar>> load(const Four<Scalar>* from) {
    return load_rows<Scalar>([&](int lane) ALWAYS_INLINE { return &from[lane].x; });
}

template <class Scalar>
DEVICE Vec3<Pack<Scalar>> fetch(const Four<Scalar>* from, Index index) {
    const auto row = load_rows<Scalar>([&](int lane) ALWAYS_INLINE { return &from[index[lane]].x; });
    return {row.x, row.y, row.z};
}

// Asks memory for `count` numbers for each lane. They need not exist.
template <class Scalar>
DEVICE void read_soon(const Scalar* first, int count) {
    constexpr int cache_line = 64;
    UNROLL for (int byte = 0; byte < count * register_bytes; byte += cache_line) {
        __builtin_prefetch(reinterpret_cast<const char*>(first) + byte);
    }
}

// Elements come in about the order of their vertices, so those a little further on will be wanted.
template <class Scalar>
DEVICE void fetch_soon(const Four<Scalar>* from, Index index) {
    constexpr int vertices_ahead = 96;
    __builtin_prefetch(from + index[0] + vertices_ahead), __builtin_prefetch(from + index[0] + vertices_ahead + 4);
}

// Consecutive 16-byte rows of int32 indices and float32 constants.
template <class Scalar>
struct Row {
    const float* first;

    DEVICE Row(const void* column, int row) : first(static_cast<const float*>(column) + 4LL * row) {}
    DEVICE Index index(int lane) const { return {reinterpret_cast<const int*>(first) + lane}; }
    DEVICE Pack<Scalar> real(int lane) const {
        const auto row = load_rows<Scalar>([&](int n) ALWAYS_INLINE { return first + 4 * n; });
        return lane == 0 ? row.x : lane == 1 ? row.y : lane == 2 ? row.z : row.w;
    }
};

// A running sum of rows, kept in a vector register.
template <class Scalar>
struct Sum {
    typedef Scalar Register __attribute__((vector_size(4 * sizeof(Scalar)), aligned(16), may_alias));
    Register lanes{};

    DEVICE void add(const Four<Scalar>& a, const Four<Scalar>& b, const Four<Scalar>& c, const Four<Scalar>& d) {
        lanes += (*(const Register*)&a + *(const Register*)&b) + (*(const Register*)&c + *(const Register*)&d);
    }
    DEVICE Four<Scalar> total() const { return same_bits<Four<Scalar>>(lanes); }
};
