// The springs of a skin. A vertex's scale vector runs to it from its attachment point on the bones.
#pragma once

// Lengths are never taken to be shorter than this, so that one of zero has a direction of zero.
constexpr double shortest_in_skin = 1e-15;

template <class Scalar, class Number>
DEVICE Number guarded_length(const Vec3<Number>& a) {
    return square_root(dot(a, a) + Lanes<Scalar>(Scalar(shortest_in_skin * shortest_in_skin)));
}

// A scale vector's direction. Under half the rest length it shrinks with the vector, so that the torsion
// springs stay as soft as the step assumes, however far a joint has collapsed.
template <class Scalar, class Number>
struct Heading {
    using Real = Lanes<Scalar>;
    Vec3<Number> vector, direction;
    Number length, per_length;
    Real whole;

    // `attachment` is the point, and the rest length.
    DEVICE Heading(const Vec3<Number>& x, const Four<Real>& attachment)
        : vector{x.x - attachment.x, x.y - attachment.y, x.z - attachment.z}, length(guarded_length<Scalar>(vector)) {
        const Real half = Real(0.5) * attachment.w;
        whole = select(value_of(length) > half, Real(1), Real(0));
        per_length = reciprocal(larger(length, Number{} + half));
        direction = per_length * vector;
    }

    // The gradient of direction . a, for a fixed `a`.
    DEVICE Vec3<Number> gradient_along(const Vec3<Number>& a) const {
        return per_length * (a - (whole * dot(direction, a)) * direction);
    }
};

// At one vertex: the scale vector's length, the bone torque that turns it to where its bones would carry it,
// and the hold of a flex weight under 1 on the place that linear blend skinning gives.
template <class Scalar>
struct ScaleVector {
    using Real = Lanes<Scalar>;
    static constexpr int arity = 1, residuals = 7;
    static constexpr bool damped = false, unwraps = false;

    Index vertex[arity];
    Real stiffness[residuals];
    Four<Real> attachment, carried, place;

    // Columns: (i, stiffness of length, torque and hold); (attachment, rest length); direction; place.
    DEVICE explicit ScaleVector(const Source<Scalar>& source)
        : attachment(source.reals(1)), carried(source.reals(2)), place(source.reals(3)) {
        const Row<Scalar> row = source.packed(0);
        const Real share = source.share();
        vertex[0] = row.index(0);
        stiffness[0] = share * row.real(1);
        stiffness[1] = stiffness[2] = stiffness[3] = share * row.real(2);
        stiffness[4] = stiffness[5] = stiffness[6] = share * row.real(3);
    }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        const Heading<Scalar, Number> now(x[0], attachment);
        residual[0] = now.length - attachment.w;
        jacobian[0][0] = reciprocal(now.length) * now.vector;
        residual[1] = attachment.w * (now.direction.x - carried.x);
        residual[2] = attachment.w * (now.direction.y - carried.y);
        residual[3] = attachment.w * (now.direction.z - carried.z);
        residual[4] = x[0].x - place.x;
        residual[5] = x[0].y - place.y;
        residual[6] = x[0].z - place.z;
        const Number zero{}, one = zero + Real(1);
        const Vec3<Number> axes[] = {{one, zero, zero}, {zero, one, zero}, {zero, zero, one}};
        UNROLL for (int axis = 0; axis < 3; ++axis) {
            jacobian[1 + axis][0] = attachment.w * now.gradient_along(axes[axis]);
            jacobian[4 + axis][0] = axes[axis];
        }
    }
};

// Along one edge: its length, and the torsion between the scale vectors of its ends. The angle is measured by
// its chord, which is rounded off near zero, where parallel vectors would give the force no direction.
// A squeezed edge has the residual g (l^2 - rest^2) / 2 rest, which is weak and lets it pass through zero.
template <class Scalar>
struct ScalePair {
    using Real = Lanes<Scalar>;
    static constexpr int arity = 2, residuals = 2;
    static constexpr bool damped = false, unwraps = false;
    static constexpr Scalar rounding = Scalar(0.01);

    Index vertex[arity];
    Real stiffness[residuals];
    Four<Real> first, second, rest;

    // Columns: (i, j, stiffness of length and torsion); each end's (attachment, rest length);
    // (the edge's rest length, the rest chord, the torsion's arm, the share g).
    DEVICE explicit ScalePair(const Source<Scalar>& source)
        : first(source.reals(1)), second(source.reals(2)), rest(source.reals(3)) {
        const Row<Scalar> row = source.packed(0);
        const Real share = source.share();
        UNROLL for (int n = 0; n < 2; ++n) {
            vertex[n] = row.index(n);
            stiffness[n] = share * row.real(2 + n);
        }
    }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        const Vec3<Number> edge = x[1] - x[0];
        const Number length = guarded_length<Scalar>(edge);
        const Real taut = select(value_of(length) > rest.x, Real(1), Real(0));
        const Real slack = (Real(1) - taut) * rest.w * reciprocal(rest.x + Real(Scalar(shortest_in_skin)));
        residual[0] = (length - rest.x) * ((Real(0.5) * slack) * (length + rest.x) + taut);
        jacobian[0][1] = (taut * reciprocal(length) + slack) * edge;
        jacobian[0][0] = -jacobian[0][1];

        const Heading<Scalar, Number> a(x[0], first), b(x[1], second);
        const Vec3<Number> gap = b.direction - a.direction;
        const Real least = Real(rounding * rounding);
        const Number chord = square_root(dot(gap, gap) + least);
        residual[1] = rest.z * (chord - square_root(rest.y * rest.y + least));
        const Vec3<Number> opening = (rest.z * reciprocal(chord)) * gap;
        jacobian[1][0] = -a.gradient_along(opening);
        jacobian[1][1] = b.gradient_along(opening);
    }
};
