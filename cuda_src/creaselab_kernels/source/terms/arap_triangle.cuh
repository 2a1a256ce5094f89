// An as-rigid-as-possible triangle of a sheet. F is 3 x 2, and its nearest rotation has a closed form.
#pragma once
#include "terms/arap.cuh"

template <class Scalar>
struct ArapTriangle {
    using Real = Lanes<Scalar>;
    using Vector = Vec3<Real>;
    using Vectors = Columns<Real, 2>;
    static constexpr int arity = 3, vectors = 2;
    static constexpr bool damped = false, unwraps = false;

    Index vertex[arity];
    Real stiffness;
    Four<Real> rest;

    // Columns: (i, j, k, mu x volume); (a, b, c, what is kept of negative eigenvalues), where
    // F = [a (x_j - x_i), b (x_j - x_i) + c (x_k - x_i)].
    DEVICE explicit ArapTriangle(const Source<Scalar>& source) : rest(source.reals(1)) {
        const Row<Scalar> triangle = source.packed(0);
        UNROLL for (int corner = 0; corner < arity; ++corner) vertex[corner] = triangle.index(corner);
        stiffness = source.share() * triangle.real(3);
    }

    DEVICE Vectors map(const Vector* x) const {
        const Vector first = x[1] - x[0];
        return {{rest.x * first, rest.y * first + rest.z * (x[2] - x[0])}};
    }

    DEVICE void map_back(const Vectors& stress, Vector* corners) const {
        corners[1] = rest.x * stress.of[0] + rest.y * stress.of[1];
        corners[2] = rest.z * stress.of[1];
        corners[0] = -(corners[1] + corners[2]);
    }

    struct Nearest {
        Vector normal;
        Vectors value;
        Real mean, along, across;  // R^T F = [mean + along, across; across, mean - along]

        DEVICE Nearest(const ArapTriangle&, const Vectors& deformed) {
            const Vector u = deformed.of[0], v = deformed.of[1];
            normal = unit_across(unit(choose(dot(u, u) > dot(v, v), u, v)), cross(u, v));
            value.of[0] = unit_across(normal, u + cross(v, normal));
            value.of[1] = cross(normal, value.of[0]);
            const Real uu = dot(value.of[0], u), vv = dot(value.of[1], v);
            mean = Real(0.5) * (uu + vv);
            along = Real(0.5) * (uu - vv);
            across = dot(value.of[0], v);
        }

        // Three modes turn the triangle: one in its plane, and one out of it along each principal direction.
        DEVICE Vectors tangent(const ArapTriangle& triangle, const Vectors& change, bool exact) const {
            const Real kept = triangle.rest.w, half(0.5);
            const Real twist = turning_relief(mean, kept, exact) * half *
                               (dot(value.of[1], change.of[0]) - dot(value.of[0], change.of[1]));
            const Real spread = square_root(along * along + across * across + Real(vanishing));
            const Real most = turning_relief(mean + spread, kept, exact), least = turning_relief(mean - spread, kept, exact);
            const Real even = half * (most + least), odd = half * (most - least) * reciprocal(spread);
            const Real p = dot(normal, change.of[0]), q = dot(normal, change.of[1]);
            const Real tilt[] = {even * p + odd * (along * p + across * q), even * q + odd * (across * p - along * q)};
            return change - Vectors{{tilt[0] * normal + twist * value.of[1], tilt[1] * normal - twist * value.of[0]}};
        }
    };
};
