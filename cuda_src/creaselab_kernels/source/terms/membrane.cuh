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

    // Columns: (i, j, k, bulk stiffness); (a, b, c, shear stiffness), where
    // F = [a (x_j - x_i), b (x_j - x_i) + c (x_k - x_i)].
    DEVICE explicit Membrane(const Source<Scalar>& source) : rest(source.reals(1)) {
        const Row<Scalar> triangle = source.packed(0);
        const Real share = source.share();
        UNROLL for (int corner = 0; corner < arity; ++corner) vertex[corner] = triangle.index(corner);
        stiffness[0] = share * triangle.real(3);
        stiffness[1] = stiffness[2] = share * rest.w;
    }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        using Vector = Vec3<Number>;
        const Vector first = x[1] - x[0];
        const Vector u = rest.x * first, v = rest.y * first + rest.z * (x[2] - x[0]);
        const Number uu = dot(u, u), vv = dot(v, v), uv = dot(u, v);
        const Number area = square_root(uu * vv - uv * uv), per_area = reciprocal(area);
        residual[0] = logarithm(area);
        residual[1] = Real(0.5) * (uu - vv) * per_area;
        residual[2] = uv * per_area;

        const Vector p = per_area * u, q = per_area * v;
        const Vector log_by_u = (vv * per_area) * p - residual[2] * q;
        const Vector log_by_v = (uu * per_area) * q - residual[2] * p;
        const Vector by_u[] = {log_by_u, p - residual[1] * log_by_u, q - residual[2] * log_by_u};
        const Vector by_v[] = {log_by_v, -q - residual[1] * log_by_v, p - residual[2] * log_by_v};
        UNROLL for (int r = 0; r < residuals; ++r) {
            jacobian[r][1] = rest.x * by_u[r] + rest.y * by_v[r];
            jacobian[r][2] = rest.z * by_v[r];
            jacobian[r][0] = -(jacobian[r][1] + jacobian[r][2]);
        }
    }
};
