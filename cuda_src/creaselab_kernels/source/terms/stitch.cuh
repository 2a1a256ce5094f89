// A spring between two vertices: E = k/2 (|x_0 - x_1| - L)^2, which at L = 0 is smooth where they meet.
// The solvers' Hessian leaves out the negative stiffness across a stitch that is shorter than L.
#pragma once

template <class Scalar>
struct Stitch {
    using Real = Lanes<Scalar>;
    using Vectors = Columns<Real, 1>;
    static constexpr int arity = 2, vectors = 1;
    static constexpr bool damped = false, unwraps = false;
    // Ends that coincide count as this share of L apart, where the tangent would be infinite.
    static constexpr Scalar shortest = Scalar(1e-6);

    Index vertex[arity];
    Real stiffness, rest;

    // Columns: (i, j, k, spare); rest length; slack, which is taken up as the creases fold.
    DEVICE explicit Stitch(const Source<Scalar>& source) {
        const Row<Scalar> stitch = source.packed(0);
        vertex[0] = stitch.index(0);
        vertex[1] = stitch.index(1);
        stiffness = source.share() * stitch.real(2);
        const Scalar open = larger(Scalar(0), 1 - larger(source.drive.fraction, -source.drive.fraction));
        rest = source.real(1) + open * source.real(2);
    }

    DEVICE Vectors map(const Vec3<Real>* x) const { return {{x[0] - x[1]}}; }

    DEVICE void map_back(const Vectors& stress, Vec3<Real>* corners) const {
        corners[0] = stress.of[0];
        corners[1] = -stress.of[0];
    }

    struct Nearest {
        Vec3<Real> along;
        Real length;
        Vectors value;

        DEVICE Nearest(const Stitch& stitch, const Vectors& gap)
            : along(unit(gap.of[0])), length(dot(along, gap.of[0])), value{{stitch.rest * along}} {}

        DEVICE Vectors tangent(const Stitch& stitch, const Vectors& change, bool exact) const {
            const Real apart = larger(length, larger(shortest * stitch.rest, Real(vanishing)));
            const Real shortness = stitch.rest * reciprocal(apart);
            const Vec3<Real> across = change.of[0] - dot(along, change.of[0]) * along;
            return {{change.of[0] - (exact ? shortness : smaller(shortness, Real(1))) * across}};
        }
    };
};
