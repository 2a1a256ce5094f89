// An as-rigid-as-possible tetrahedron of a soft solid. It pushes back out when flat or inside out.
#pragma once
#include "terms/arap.cuh"
#include "terms/svd.cuh"

template <class Scalar>
struct ArapTetrahedron {
    using Real = Lanes<Scalar>;
    using Vector = Vec3<Real>;
    using Vectors = Columns<Real, 3>;
    static constexpr int arity = 4, vectors = 3;
    static constexpr bool damped = false, unwraps = false;

    Index vertex[arity];
    Real stiffness;
    Four<Real> base, apex;

    // Columns: (i, j, k, l); (a, b, c, what is kept of negative eigenvalues); (d, e, f, mu x volume), where
    // F = [x_j - x_i, x_k - x_i, x_l - x_i] [a b d; 0 c e; 0 0 f].
    DEVICE explicit ArapTetrahedron(const Source<Scalar>& source) : base(source.reals(1)), apex(source.reals(2)) {
        const Row<Scalar> corners = source.packed(0);
        UNROLL for (int corner = 0; corner < arity; ++corner) vertex[corner] = corners.index(corner);
        stiffness = source.share() * apex.w;
    }

    DEVICE Vectors map(const Vector* x) const {
        const Vector j = x[1] - x[0], k = x[2] - x[0], l = x[3] - x[0];
        return {{base.x * j, base.y * j + base.z * k, apex.x * j + apex.y * k + apex.z * l}};
    }

    DEVICE void map_back(const Vectors& stress, Vector* corners) const {
        corners[1] = base.x * stress.of[0] + base.y * stress.of[1] + apex.x * stress.of[2];
        corners[2] = base.z * stress.of[1] + apex.y * stress.of[2];
        corners[3] = apex.z * stress.of[2];
        corners[0] = -(corners[1] + corners[2] + corners[3]);
    }

    struct Nearest {
        RotationVariantSvd<Scalar> svd;
        Vectors value;

        DEVICE Nearest(const ArapTetrahedron&, const Vectors& deformed) : svd(deformed.of), value(times_v_transposed(svd.u)) {}

        // Three modes twist the element, each between two principal directions.
        DEVICE Vectors tangent(const ArapTetrahedron& tetrahedron, const Vectors& change, bool exact) const {
            Vector along[3], relief[3] = {};
            UNROLL for (int n = 0; n < 3; ++n) {
                along[n] = svd.v[n].x * change.of[0] + svd.v[n].y * change.of[1] + svd.v[n].z * change.of[2];
            }
            UNROLL for (int i = 0; i < 3; ++i) {
                const int j = (i + 1) % 3;
                const Real half(0.5), mean = half * (svd.stretch[i] + svd.stretch[j]);
                const Real twist = turning_relief(mean, tetrahedron.base.w, exact) * half *
                                   (dot(svd.u[j], along[i]) - dot(svd.u[i], along[j]));
                relief[i] = relief[i] + twist * svd.u[j];
                relief[j] = relief[j] - twist * svd.u[i];
            }
            return change - times_v_transposed(relief);
        }

        DEVICE Vectors times_v_transposed(const Vector* a) const {
            const Vector* const v = svd.v;
            return {{v[0].x * a[0] + v[1].x * a[1] + v[2].x * a[2], v[0].y * a[0] + v[1].y * a[1] + v[2].y * a[2],
                     v[0].z * a[0] + v[1].z * a[1] + v[2].z * a[2]}};
        }
    };
};
