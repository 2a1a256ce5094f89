// A point of a triangle against an obstacle, which is a plane through `place` as far as it can tell.
// E = k/2 depth^2 + f (sqrt(slip^2 + e^2) - e): a spring that only pushes, and Coulomb's friction rounded off
// within e of where the point stuck. The friction's residual is slip / sqrt(sqrt(slip^2 + e^2) + e).
#pragma once

template <class Scalar>
struct Touch {
    using Real = Lanes<Scalar>;
    static constexpr int arity = 3, residuals = 4;
    static constexpr bool damped = false, unwraps = false;

    Index vertex[arity];
    Real stiffness[residuals];
    Four<Real> weights, normal, place;

    // Columns: (i, j, k, spare); (the corners' weights, k); (normal, f); (place, e).
    DEVICE explicit Touch(const Source<Scalar>& source)
        : weights(source.reals(1)), normal(source.reals(2)), place(source.reals(3)) {
        const Row<Scalar> triangle = source.packed(0);
        const Real share = source.share();
        UNROLL for (int corner = 0; corner < arity; ++corner) vertex[corner] = triangle.index(corner);
        stiffness[0] = share * weights.w;
        stiffness[1] = stiffness[2] = stiffness[3] = Real(2) * share * normal.w;
    }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        using Vector = Vec3<Number>;
        const Number zero{}, one = zero + Real(1);
        const Vector up{zero + normal.x, zero + normal.y, zero + normal.z};
        const Vector point = weights.x * x[0] + weights.y * x[1] + weights.z * x[2];
        const Vector offset{point.x - place.x, point.y - place.y, point.z - place.z};
        const Number height = dot(up, offset);
        const Real pressed = select(Real(0) > value_of(height), Real(1), Real(0));
        const Vector slip = offset - height * up;
        const Number rounded = square_root(dot(slip, slip) + place.w * place.w);
        const Number scale = reciprocal(square_root(rounded + place.w));
        const Vector by_scale = (Real(-0.5) * (scale * scale * scale * reciprocal(rounded))) * slip;

        residual[0] = pressed * height;
        residual[1] = scale * slip.x;
        residual[2] = scale * slip.y;
        residual[3] = scale * slip.z;
        const Vector by_point[] = {pressed * up, scale * (Vector{one, zero, zero} - up.x * up) + slip.x * by_scale,
                                   scale * (Vector{zero, one, zero} - up.y * up) + slip.y * by_scale,
                                   scale * (Vector{zero, zero, one} - up.z * up) + slip.z * by_scale};
        const Real weight[] = {weights.x, weights.y, weights.z};
        UNROLL for (int r = 0; r < residuals; ++r) {
            UNROLL for (int corner = 0; corner < arity; ++corner) jacobian[r][corner] = weight[corner] * by_point[r];
        }
    }
};
