// A spring of no length from a point of a triangle to a place in space: E = k/2 |sum of w_c x_c - place|^2.
#pragma once

template <class Scalar>
struct Anchor {
    using Real = Lanes<Scalar>;
    static constexpr int arity = 3, residuals = 3;
    static constexpr bool damped = false, unwraps = false;

    Index vertex[arity];
    Real stiffness[residuals];
    Four<Real> weights, place;

    // Columns: (i, j, k, stiffness); the corners' weights; the place.
    DEVICE explicit Anchor(const Source<Scalar>& source) : weights(source.reals(1)), place(source.reals(2)) {
        const Row<Scalar> triangle = source.packed(0);
        UNROLL for (int corner = 0; corner < arity; ++corner) vertex[corner] = triangle.index(corner);
        stiffness[0] = stiffness[1] = stiffness[2] = source.share() * triangle.real(3);
    }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        const Vec3<Number> point = weights.x * x[0] + weights.y * x[1] + weights.z * x[2];
        residual[0] = point.x - place.x;
        residual[1] = point.y - place.y;
        residual[2] = point.z - place.z;
        const Number zero{}, weight[] = {zero + weights.x, zero + weights.y, zero + weights.z};
        UNROLL for (int corner = 0; corner < arity; ++corner) {
            jacobian[0][corner] = {weight[corner], zero, zero};
            jacobian[1][corner] = {zero, weight[corner], zero};
            jacobian[2][corner] = {zero, zero, weight[corner]};
        }
    }
};
