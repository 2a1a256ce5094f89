// Functions of packs. The C library's take one number at a time, at several times a whole hinge's cost.
#pragma once

template <class Scalar>
constexpr int fraction_bits = sizeof(Scalar) == 4 ? 23 : 52;

// Adding this pushes the fraction out of a small number, and leaves the whole part in the lowest bits.
template <class Scalar>
constexpr Scalar rounding_shift = Scalar(3LL << (fraction_bits<Scalar> - 1));

template <class Scalar>
DEVICE Pack<Scalar> nearest_whole(Pack<Scalar> a) {
    return (a + rounding_shift<Scalar>) - rounding_shift<Scalar>;
}

// 1 + z/3 + z^2/5 + ..., in two interleaved halves so that they run side by side.
template <int pairs, class Scalar>
DEVICE Pack<Scalar> odd_series(Pack<Scalar> z) {
    const Pack<Scalar> squared = z * z;
    Pack<Scalar> even = Scalar(1) / (4 * pairs - 3), odd = Scalar(1) / (4 * pairs - 1);
    UNROLL for (int n = pairs - 2; n >= 0; --n) {
        even = even * squared + Scalar(1) / (4 * n + 1);
        odd = odd * squared + Scalar(1) / (4 * n + 3);
    }
    return even + z * odd;
}

// atan2: reflect into an eighth of the circle, turn by 45 degrees if that is nearer, and sum the series.
template <class Scalar>
DEVICE Pack<Scalar> arctangent(Pack<Scalar> y, Pack<Scalar> x) {
    using Real = Pack<Scalar>;
    constexpr Scalar pi = Scalar(3.141592653589793), tan_of_sixteenth_turn = Scalar(0.41421356237309503);
    constexpr Scalar tiny = sizeof(Scalar) == 4 ? Scalar(1e-37) : Scalar(1e-300);
    const Real across = larger(x, -x), up = larger(y, -y);
    const Real low = smaller(across, up), high = larger(larger(across, up), Real(tiny));
    const auto turned = low > tan_of_sixteenth_turn * high;
    const Real t = select(turned, low - high, low) / select(turned, low + high, high);
    Real angle = t * odd_series<sizeof(Scalar) == 4 ? 4 : 10>(-(t * t)) + select(turned, Real(pi / 4), Real(0));
    angle = select(up > across, pi / 2 - angle, angle);
    angle = select(Real(0) > x, pi - angle, angle);
    return select(Real(0) > y, -angle, angle);
}

// Splits a positive number into 2^n m with m near 1, where log m = 2 atanh((m - 1) / (m + 1)).
template <class Scalar>
DEVICE Pack<Scalar> logarithm(Pack<Scalar> a) {
    using Real = Pack<Scalar>;
    using Bits = typename Real::Mask;
    using Register = typename Real::Register;
    constexpr int bits = fraction_bits<Scalar>;
    const Bits n = ((Bits)a.lanes - (Bits)Real(Scalar(0.7071067811865476)).lanes) >> bits;
    const Real m = (Register)((Bits)a.lanes - (n << bits));
    const Real exponent = Real((Register)((Bits)Real(rounding_shift<Scalar>).lanes + n)) - rounding_shift<Scalar>;
    const Real s = (m - Scalar(1)) / (m + Scalar(1));
    return (s + s) * odd_series<sizeof(Scalar) == 4 ? 2 : 5>(s * s) + Scalar(0.6931471805599453) * exponent;
}
