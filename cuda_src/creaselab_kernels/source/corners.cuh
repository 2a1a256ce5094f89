// What an element reads from its vertices, and gives back to them.
#pragma once

// A vector for each of an element's vertices.
template <class Term, class Number = typename Term::Real>
struct Corners {
    Vec3<Number> at[Term::arity];
};

template <class Term, class Scalar>
DEVICE Corners<Term> corners_of(const Term& term, const Four<Scalar>* vectors) {
    Corners<Term> corners;
    UNROLL for (int c = 0; c < Term::arity; ++c) corners.at[c] = fetch(vectors, term.vertex[c]);
    return corners;
}

template <class Term>
DEVICE Corners<Term> operator+(Corners<Term> a, const Corners<Term>& b) {
    UNROLL for (int c = 0; c < Term::arity; ++c) a.at[c] = a.at[c] + b.at[c];
    return a;
}

// One corner moves along one axis.
template <class Term>
DEVICE Corners<Term> unit_motion(int corner, int axis) {
    using Real = typename Term::Real;
    Corners<Term> motion;
    UNROLL for (int c = 0; c < Term::arity; ++c) {
        motion.at[c] = {Real(c == corner && axis == 0), Real(c == corner && axis == 1), Real(c == corner && axis == 2)};
    }
    return motion;
}

// A symmetric 3 x 3 block at one corner: (xx, yy, zz) and (yz, zx, xy).
template <class Real>
struct DiagonalBlock {
    Vec3<Real> on, off;
};
