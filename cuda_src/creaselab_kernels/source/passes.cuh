// What the kernels ask of every element. A pass is called with a term's element and its source, and returns
// a vector for each corner; it may also set `share`, a number that is counted at one of them.
#pragma once
#include "layout.cuh"
#include "element.cuh"

using Float4 = Four<float>;
using Double4 = Four<double>;

template <class Term, class Scalar>
DEVICE void remember_angle(const Element<Term>& element, const Source<Scalar>& source, Scalar* angles) {
    if constexpr (Term::unwraps) store(angles + source.table.first_angle + source.row, element.angle());
}

// The energy's gradient, plus the terms' damping if asked.
template <bool damping>
struct MovingGradient {
    const Float4 *positions, *velocities;
    float* angles;

    template <class Term>
    DEVICE Corners<Term> operator()(const Term& term, const Source<float>& source, Lanes<float>&) const {
        constexpr bool damped = damping && Term::damped;
        // Corner by corner, so that each index is worked out once.
        Corners<Term> x, v;
        UNROLL for (int c = 0; c < Term::arity; ++c) {
            x.at[c] = fetch(positions, term.vertex[c]);
            if constexpr (damped) v.at[c] = fetch(velocities, term.vertex[c]);
        }
        if constexpr (only_moves<Term>) fetch_soon(positions, term.vertex[0]), fetch_soon(velocities, term.vertex[0]);
        const Element<Term> element(term, x);
        Corners<Term> gradient;
        if constexpr (damped) gradient = element.damped_gradient(v);
        else gradient = element.gradient();
        remember_angle<Term>(element, source, angles);
        return gradient;
    }
};

struct BoundsAndEnergy {
    const Float4* positions;

    template <class Term>
    DEVICE Corners<Term> operator()(const Term& term, const Source<float>&, Lanes<float>& share) const {
        const Element<Term> element(term, corners_of(term, positions));
        share = element.energy();
        return element.bounds();
    }
};

struct GradientAndEnergy {
    const Double4* positions;
    double* new_angles;

    template <class Term>
    DEVICE Corners<Term> operator()(const Term& term, const Source<double>& source, Lanes<double>& share) const {
        const Element<Term> element(term, corners_of(term, positions));
        remember_angle<Term>(element, source, new_angles);
        share = element.energy();
        return element.gradient();
    }
};

struct UnforeseenGradient {
    const Double4 *positions, *steps;
    bool strain_only;

    template <class Term>
    DEVICE Corners<Term> operator()(const Term& term, const Source<double>&, Lanes<double>&) const {
        return Element<Term>(term, corners_of(term, positions)).unforeseen(corners_of(term, steps), strain_only);
    }
};

// Half of each corner's diagonal block.
struct DiagonalEntries {
    const Double4* positions;
    bool on_diagonal;

    template <class Term>
    DEVICE Corners<Term> operator()(const Term& term, const Source<double>&, Lanes<double>&) const {
        const Element<Term> element(term, corners_of(term, positions));
        Corners<Term> entries;
        UNROLL for (int c = 0; c < Term::arity; ++c) {
            const DiagonalBlock<Lanes<double>> block = element.diagonal(c);
            entries.at[c] = on_diagonal ? block.on : block.off;
        }
        return entries;
    }
};

struct HessianProduct {
    const Double4 *positions, *motions;

    template <class Term>
    DEVICE Corners<Term> operator()(const Term& term, const Source<double>&, Lanes<double>&) const {
        return Element<Term>(term, corners_of(term, positions)).product(corners_of(term, motions));
    }
};

struct HessianRemainder {
    const Double4 *positions, *motions;

    template <class Term>
    DEVICE Corners<Term> operator()(const Term& term, const Source<double>&, Lanes<double>&) const {
        return Element<Term>(term, corners_of(term, positions)).remainder(corners_of(term, motions));
    }
};

// The CPU compiles each of these for each term.
#define FOR_EACH_PASS(X) \
    X(float, MovingGradient<true>) X(float, MovingGradient<false>) X(float, BoundsAndEnergy) \
    X(double, GradientAndEnergy) X(double, UnforeseenGradient) \
    X(double, DiagonalEntries) X(double, HessianProduct) X(double, HessianRemainder)

// One tile's part of one table.
template <class Scalar>
struct Rows {
    Table table;
    int first, count;
    Drive<Scalar> drive;
    const Scalar* angles;
    int first_thread;  // takes the first element

    // Calls visit(term, source, element's number).
    template <class Term, class Visit>
    DEVICE void for_each(Visit visit) const {
        constexpr int width = lane_count<Scalar>;
        const int turn = (thread_index() - first_thread) & (thread_count() - 1);
        ROLLED for (int e = turn * width; e < count; e += thread_count() * width) {
            const Source<Scalar> source{table, first + e, drive, angles};
            visit(Term(source), source, e);
        }
    }
};

// Corner c of element e owns slots[e + c x count]. Returns how many slots that makes.
template <class Term, class Scalar, class Pass>
DEVICE int scatter_rows(const Rows<Scalar> rows, const Pass pass, Four<Scalar>* slots) {
    if constexpr (sizeof(Scalar) == sizeof(float) || !only_moves<Term>) {
        rows.template for_each<Term>([&](const Term& term, const Source<Scalar>& source, int e) ALWAYS_INLINE {
            Lanes<Scalar> share = 0;
            const Corners<Term> corners = pass(term, source, share);
            UNROLL for (int c = 0; c < Term::arity; ++c) {
                store(slots + e + c * rows.count, corners.at[c], c == 0 ? share : Lanes<Scalar>(0));
            }
        });
    }
    return Term::arity * rows.count;
}
