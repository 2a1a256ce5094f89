// One element of any term, at a shape. The two kinds answer the same questions:
//   energy(), gradient()
//   product(motion)       the solvers' Hessian times a motion; column() and diagonal() are parts of it
//   remainder(motion)     what the exact Hessian adds to that product
//   unforeseen(step)      the gradient after a step that the solvers' linear model did not foresee
//   bounds()              Gershgorin's bounds on each corner's stiffness (x) and damping (y)
#pragma once
#include "dual.cuh"
#include "directions.cuh"
#include "corners.cuh"
#include "residuals.cuh"
#include "projections.cuh"

template <class Term, class = void>
struct KindOf {
    using Type = SquaredResiduals<Term>;
};
template <class Term>
struct KindOf<Term, decltype(void(Term::vectors))> {
    using Type = SquaredDistance<Term>;
};
template <class Term>
struct KindOf<Term, decltype(void(Term::parts))> {
    using Type = typename Term::Element;
};
template <class Term>
using Element = typename KindOf<Term>::Type;

// A term that is made of others only moves, and the passes in double precision never meet it.
template <class Term, class = void>
constexpr bool only_moves = false;
template <class Term>
constexpr bool only_moves<Term, decltype(void(Term::parts))> = true;
