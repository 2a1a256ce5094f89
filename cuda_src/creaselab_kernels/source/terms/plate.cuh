// A triangle of a thin plate: E = B/2 |F - F at rest|^2, where F is three second derivatives of position in
// the sheet's coordinates. On a sheet that does not stretch they are the curvatures, times the normal.
// At rest they are zero, except beside a clamp. The energy is quadratic, so its Hessian never changes.
#pragma once

template <class Scalar, int corners>
struct Plate {
    using Real = Lanes<Scalar>;
    using Vector = Vec3<Real>;
    using Vectors = Columns<Real, 3>;
    static constexpr int arity = corners, vectors = 3;
    static constexpr bool damped = false, unwraps = false;

    Index vertex[arity];
    Real stiffness;
    Vectors rest;
    Vector weights[arity];  // of each corner, in the three vectors

    // Columns: the three vectors at rest, with B after the first; the weights of every corner but the first,
    // which makes their sum zero; the corners, four to a row.
    DEVICE explicit Plate(const Source<Scalar>& source) {
        const auto three = [&](int column) ALWAYS_INLINE {
            const Four<Real> row = source.reals(column);
            return Vector{row.x, row.y, row.z};
        };
        stiffness = source.share() * source.reals(0).w;
        UNROLL for (int v = 0; v < vectors; ++v) rest.of[v] = three(v);
        weights[0] = {};
        UNROLL for (int c = 1; c < arity; ++c) {
            weights[c] = three(2 + c);
            weights[0] = weights[0] - weights[c];
        }
        UNROLL for (int c = 0; c < arity; ++c) vertex[c] = source.packed(2 + arity + c / 4).index(c % 4);
    }

    DEVICE Vectors map(const Vector* x) const {
        Vectors sum{};
        UNROLL for (int c = 1; c < arity; ++c) {
            const Vector span = x[c] - x[0];
            sum.of[0] = sum.of[0] + weights[c].x * span;
            sum.of[1] = sum.of[1] + weights[c].y * span;
            sum.of[2] = sum.of[2] + weights[c].z * span;
        }
        return sum;
    }

    DEVICE void map_back(const Vectors& stress, Vector* at) const {
        UNROLL for (int c = 0; c < arity; ++c) {
            at[c] = weights[c].x * stress.of[0] + weights[c].y * stress.of[1] + weights[c].z * stress.of[2];
        }
    }

    // The Hessian's block for two corners is this times the identity.
    DEVICE Real coupling(int a, int b) const { return stiffness * dot(weights[a], weights[b]); }

    struct Nearest {
        Vectors value;

        DEVICE Nearest(const Plate& plate, const Vectors&) : value(plate.rest) {}
        DEVICE Vectors tangent(const Plate&, const Vectors& change, bool) const { return change; }
    };
};

template <class Scalar>
using NarrowPlate = Plate<Scalar, 6>;
template <class Scalar>
using WidePlate = Plate<Scalar, 12>;
