// Forward differentiation. A term writes first derivatives only; its second derivatives come from here.
#pragma once

template <class Real>
struct Dual {
    Real value, slope;

    friend DEVICE Dual operator-(Dual a) { return {-a.value, -a.slope}; }
    friend DEVICE Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
    friend DEVICE Dual operator+(Dual a, Real b) { return {a.value + b, a.slope}; }
    friend DEVICE Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
    friend DEVICE Dual operator-(Dual a, Real b) { return {a.value - b, a.slope}; }
    friend DEVICE Dual operator*(Real a, Dual b) { return {a * b.value, a * b.slope}; }
    friend DEVICE Dual operator*(Dual a, Dual b) {
        return {a.value * b.value, a.value * b.slope + a.slope * b.value};
    }
    friend DEVICE Dual reciprocal(Dual a) {
        const Real inverse = reciprocal(a.value);
        return {inverse, -(inverse * inverse) * a.slope};
    }
    friend DEVICE Dual square_root(Dual a) {
        const Real root = square_root(a.value);
        return {root, Real(0.5) * reciprocal(root) * a.slope};
    }
    friend DEVICE Dual logarithm(Dual a) { return {logarithm(a.value), reciprocal(a.value) * a.slope}; }
    friend DEVICE Dual arctangent(Dual y, Dual x) {
        const Real scale = reciprocal(x.value * x.value + y.value * y.value);
        return {arctangent(y.value, x.value), scale * (x.value * y.slope - y.value * x.slope)};
    }
    friend DEVICE Dual larger(Dual a, Dual b) {
        return {larger(a.value, b.value), select(a.value > b.value, a.slope, b.slope)};
    }
    friend DEVICE Real value_of(Dual a) { return a.value; }
};

template <class Real>
DEVICE Real value_of(Real a) {
    return a;
}

template <class Real>
DEVICE Vec3<Dual<Real>> moving(const Vec3<Real>& at, const Vec3<Real>& along) {
    return {{at.x, along.x}, {at.y, along.y}, {at.z, along.z}};
}

template <class Real>
DEVICE Vec3<Real> value_of(const Vec3<Dual<Real>>& a) {
    return {a.x.value, a.y.value, a.z.value};
}

template <class Real>
DEVICE Vec3<Real> slope_of(const Vec3<Dual<Real>>& a) {
    return {a.x.slope, a.y.slope, a.z.slope};
}
