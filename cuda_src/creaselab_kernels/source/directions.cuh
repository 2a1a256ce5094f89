// Unit vectors that exist even where the geometry gives no direction.
#pragma once

// Squared lengths below this count as zero. Its reciprocal still fits a float.
constexpr float vanishing = 1e-30f;

template <class Mask, class Real>
DEVICE Vec3<Real> choose(const Mask& which, const Vec3<Real>& a, const Vec3<Real>& b) {
    return {select(which, a.x, b.x), select(which, a.y, b.y), select(which, a.z, b.z)};
}

template <class Real>
DEVICE Vec3<Real> unit_or(const Vec3<Real>& along, const Vec3<Real>& otherwise, Real least = Real(vanishing)) {
    const Real squared = dot(along, along);
    return choose(squared > least, reciprocal(square_root(larger(squared, least))) * along, otherwise);
}

template <class Real>
DEVICE Vec3<Real> unit(const Vec3<Real>& along) {
    return unit_or(along, {Real(1), Real(0), Real(0)});
}

// The unit vector at right angles to the unit vector `axis` that is nearest to `along`.
template <class Real>
DEVICE Vec3<Real> unit_across(const Vec3<Real>& axis, const Vec3<Real>& along) {
    const Vec3<Real> any =
        choose(axis.x * axis.x > axis.z * axis.z, Vec3<Real>{-axis.y, axis.x, Real(0)}, Vec3<Real>{Real(0), -axis.z, axis.y});
    // What is left of a vector along the axis is rounding, in any direction, so it is made square twice.
    const Vec3<Real> rough = unit(along - dot(along, axis) * axis);
    return unit_or(rough - dot(rough, axis) * axis, unit(any), Real(0.25));
}
