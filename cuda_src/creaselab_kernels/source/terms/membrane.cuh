// A triangle that resists stretch and shear, and whose energy is unbounded as it collapses.
// With C = F^T F and J the area ratio, the residuals are log J, (C11 - C22) / 2J and C12 / J.
// For small strains they are the trace and the two shears of plane stress.
#pragma once

template <class Scalar>
struct Membrane {
    using Real = Lanes<Scalar>;
    static constexpr int arity = 3, residuals = 3;
    static constexpr bool damped = false, unwraps = false;

    Index vertex[arity];
    Real stiffness[residuals];
    Four<Real> rest;

    Membrane() = default;

    // Columns: (i, j, k, bulk stiffness); (a, b, c, shear stiffness), where
    // F = [a (x_j - x_i), b (x_j - x_i) + c (x_k - x_i)].
    DEVICE explicit Membrane(const Source<Scalar>& source) {
        const Row<Scalar> triangle = source.packed(0);
        UNROLL for (int corner = 0; corner < arity; ++corner) vertex[corner] = triangle.index(corner);
        set(source.share(), triangle.real(3), source.reals(1));
    }

    DEVICE void set(Real share, Real bulk, const Four<Real>& shape) {
        rest = shape;
        stiffness[0] = share * bulk;
        stiffness[1] = stiffness[2] = share * shape.w;
    }

    template <class Number>
    struct Stretch {
        Vec3<Number> u, v;  // the columns of F
        Number residual[residuals], per_area;
        Number c11, c22;  // over J
    };

    template <class Number>
    DEVICE void measure(const Vec3<Number>* x, Stretch<Number>& stretch) const {
        const Vec3<Number> first = x[1] - x[0];
        const Vec3<Number> u = rest.x * first, v = rest.y * first + rest.z * (x[2] - x[0]);
        const Number uu = dot(u, u), vv = dot(v, v), uv = dot(u, v);
        const Number area = square_root(uu * vv - uv * uv), per_area = reciprocal(area);
        stretch.u = u, stretch.v = v, stretch.per_area = per_area;
        stretch.residual[0] = logarithm(area);
        stretch.residual[1] = Real(0.5) * (uu - vv) * per_area;
        stretch.residual[2] = uv * per_area;
        stretch.c11 = uu * per_area, stretch.c22 = vv * per_area;
    }

    // The gradient of the sum of stress x residual, with the stresses held.
    template <class Number>
    DEVICE void spread(const Stretch<Number>& stretch, const Real* stress, Vec3<Number>* corners) const {
        const Number &skew = stretch.residual[1], &shear = stretch.residual[2];
        const Number by_log = -(stress[1] * skew + stress[2] * shear - stress[0]);
        const Number uu = stretch.per_area * (by_log * stretch.c22 + stress[1]);
        const Number vv = stretch.per_area * (by_log * stretch.c11 - stress[1]);
        const Number uv = -(stretch.per_area * (by_log * shear - stress[2]));
        const Vec3<Number> by_u = uu * stretch.u + uv * stretch.v, by_v = uv * stretch.u + vv * stretch.v;
        corners[1] = rest.x * by_u + rest.y * by_v;
        corners[2] = rest.z * by_v;
        corners[0] = -(corners[1] + corners[2]);
    }

    // The energy's, with less work than by way of the Jacobian.
    DEVICE void gradient(const Vec3<Real>* x, Vec3<Real>* corners) const {
        Stretch<Real> stretch;
        measure(x, stretch);
        Real stress[residuals];
        UNROLL for (int r = 0; r < residuals; ++r) stress[r] = stiffness[r] * stretch.residual[r];
        spread(stretch, stress, corners);
    }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        Stretch<Number> stretch;
        measure(x, stretch);
        UNROLL for (int r = 0; r < residuals; ++r) {
            const Real alone[] = {Real(r == 0), Real(r == 1), Real(r == 2)};
            residual[r] = stretch.residual[r];
            spread(stretch, alone, jacobian[r]);
        }
    }
};
