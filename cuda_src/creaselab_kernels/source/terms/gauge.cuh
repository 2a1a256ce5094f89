// A spring on one component of a weighted sum of vertices: E = k/2 (direction . sum of w_c x_c - offset)^2.
#pragma once

template <class Scalar>
struct Gauge {
    using Real = Lanes<Scalar>;
    static constexpr int arity = 4, residuals = 1;
    static constexpr bool damped = false, unwraps = false;

    Index vertex[arity];
    Real stiffness[residuals];
    Four<Real> weights, plane;

    // Columns: (i, j, k, l); the corners' weights; (direction, offset); stiffness.
    DEVICE explicit Gauge(const Source<Scalar>& source) : weights(source.reals(1)), plane(source.reals(2)) {
        const Row<Scalar> corners = source.packed(0);
        UNROLL for (int corner = 0; corner < arity; ++corner) vertex[corner] = corners.index(corner);
        stiffness[0] = source.share() * source.real(3);
    }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        const Number zero{};
        const Vec3<Number> direction{zero + plane.x, zero + plane.y, zero + plane.z};
        const Real weight[] = {weights.x, weights.y, weights.z, weights.w};
        residual[0] = zero - plane.w;
        UNROLL for (int corner = 0; corner < arity; ++corner) {
            jacobian[0][corner] = weight[corner] * direction;
            residual[0] = residual[0] + dot(jacobian[0][corner], x[corner]);
        }
    }
};
