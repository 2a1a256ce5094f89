// A rotational spring, the linear spring along it, and a share of the membrane on its left, as one element.
// Most of a time step goes to fetching vertices and summing forces, and the three need only the hinge's four.
// It has no physics of its own. engine/bundles.py makes it from the three, for motion only.
#pragma once
#include "terms/linear_spring.cuh"
#include "terms/membrane.cuh"
#include "terms/rotational_spring.cuh"

template <class Scalar>
struct Bundle {
    using Real = Lanes<Scalar>;
    using Hinge = VertexArmSpring<Scalar>;
    using Spring = LinearSpring<Scalar>;
    using Triangle = Membrane<Scalar>;
    static constexpr int arity = 4, parts = 3;
    static constexpr bool damped = true, unwraps = true;

    Index vertex[arity];
    Hinge hinge;
    Spring spring;
    Triangle triangle;

    // Columns: (i, j, left, right); the fields below, as the three terms name them.
    DEVICE explicit Bundle(const Source<Scalar>& source) {
        enum { hinge_k, hinge_d, left, right, target, spring_k, spring_d, rest, spring_softness, a, b, c, bulk, shear, softness, fields };
        const auto read = [&](int field) ALWAYS_INLINE { return source.field(1, field, fields); };
        constexpr int rows_ahead = 32;
        read_soon(static_cast<const Scalar*>(source.table.columns[1]) + (source.row + rows_ahead) * (long long)fields, fields);
        read_soon(static_cast<const Scalar*>(source.table.columns[0]) + (source.row + rows_ahead) * (long long)arity, arity);
        const Row<Scalar> corners = source.packed(0);
        UNROLL for (int corner = 0; corner < arity; ++corner) vertex[corner] = corners.index(corner);
        hinge.set(source, source.share(), read(hinge_k), read(hinge_d), read(left), read(right), read(target));
        spring.set(source.share(read(spring_softness)), read(spring_k), read(spring_d), read(rest));
        triangle.set(source.share(read(softness)), read(bulk), {read(a), read(b), read(c), read(shear)});
    }

    class Element {
        const Bundle& bundle;
        const Corners<Bundle> x;
        const Linearised<Hinge> fold;

        template <class Part>
        DEVICE static Corners<Part> first(const Corners<Bundle>& all) {
            Corners<Part> own;
            UNROLL for (int c = 0; c < Part::arity; ++c) own.at[c] = all.at[c];
            return own;
        }

        template <class Part>
        DEVICE SquaredResiduals<Part> of(const Part& part) const { return {part, first<Part>(x)}; }

        // No part resists a shift, so the first corner takes what balances the others.
        template <bool damping>
        DEVICE Corners<Bundle> forces(const Corners<Bundle>& v) const {
            const Linearised<Spring> stretch(bundle.spring, first<Spring>(x));
            Real moment = bundle.hinge.stiffness[0] * fold.residual.of[0];
            Real tension = bundle.spring.stiffness[0] * stretch.residual.of[0];
            if constexpr (damping) {
                Real turning = dot(fold.jacobian[0][1], v.at[1] - v.at[0]);
                UNROLL for (int c = 2; c < arity; ++c) turning = turning + dot(fold.jacobian[0][c], v.at[c] - v.at[0]);
                moment = moment + bundle.hinge.damping * turning;
                tension = tension + bundle.spring.damping * dot(stretch.jacobian[0][1], v.at[1] - v.at[0]);
            }
            Corners<Bundle> sum;
            bundle.triangle.gradient(x.at, sum.at);
            sum.at[1] = sum.at[1] + tension * stretch.jacobian[0][1] + moment * fold.jacobian[0][1];
            sum.at[2] = sum.at[2] + moment * fold.jacobian[0][2];
            sum.at[3] = moment * fold.jacobian[0][3];
            sum.at[0] = -(sum.at[1] + sum.at[2] + sum.at[3]);
            return sum;
        }

      public:
        DEVICE Element(const Bundle& of, const Corners<Bundle>& at) : bundle(of), x(at), fold(of.hinge, first<Hinge>(at)) {}

        DEVICE Real angle() const { return bundle.hinge.angle(fold.residual.of); }
        DEVICE Real energy() const { return of(bundle.hinge).energy() + of(bundle.spring).energy() + of(bundle.triangle).energy(); }
        DEVICE Corners<Bundle> gradient() const { return forces<false>(x); }
        DEVICE Corners<Bundle> damped_gradient(const Corners<Bundle>& velocities) const { return forces<true>(velocities); }

        DEVICE Corners<Bundle> bounds() const {
            const auto folding = of(bundle.hinge).bounds();
            const auto pulling = of(bundle.spring).bounds();
            const auto stretching = of(bundle.triangle).bounds();
            Corners<Bundle> sum;
            UNROLL for (int c = 0; c < Hinge::arity; ++c) sum.at[c] = folding.at[c];
            UNROLL for (int c = 0; c < Spring::arity; ++c) sum.at[c] = sum.at[c] + pulling.at[c];
            UNROLL for (int c = 0; c < Triangle::arity; ++c) sum.at[c] = sum.at[c] + stretching.at[c];
            return sum;
        }
    };
};
