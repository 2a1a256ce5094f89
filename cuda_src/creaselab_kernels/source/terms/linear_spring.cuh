// A spring along an edge: E = k/2 (|x_j - x_i| - rest)^2.
#pragma once

template <class Scalar>
struct LinearSpring {
    using Real = Lanes<Scalar>;
    static constexpr int arity = 2, residuals = 1;
    static constexpr bool damped = true, unwraps = false;

    Index vertex[arity];
    Real stiffness[residuals], damping, rest;

    LinearSpring() = default;

    // Columns: (i, j, k, d); rest length.
    DEVICE explicit LinearSpring(const Source<Scalar>& source) {
        const Row<Scalar> spring = source.packed(0);
        vertex[0] = spring.index(0);
        vertex[1] = spring.index(1);
        set(source.share(), spring.real(2), spring.real(3), source.real(1));
    }

    DEVICE void set(Real share, Real k, Real d, Real length) {
        stiffness[0] = share * k;
        damping = square_root(share) * d;
        rest = length;
    }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        const Vec3<Number> edge = x[1] - x[0];
        const Number length = square_root(dot(edge, edge));
        residual[0] = length - rest;
        jacobian[0][1] = reciprocal(length) * edge;
        jacobian[0][0] = -jacobian[0][1];
    }
};
