// Every term. One is a struct that loads an element, of either kind in element.cuh, which derives the rest.
// The CPU's build reads the list below, and compiles each term on its own.
#pragma once

#define FOR_EACH_TERM(X) \
    X(LinearSpring) \
    X(Membrane) \
    X(VertexArmSpring) \
    X(EdgeArmSpring) \
    X(NarrowPlate) \
    X(WidePlate) \
    X(Anchor) \
    X(Gauge) \
    X(Touch) \
    X(Stitch) \
    X(ArapTriangle) \
    X(ArapTetrahedron) \
    X(ScaleVector) \
    X(ScalePair) \
    X(Bundle)

#define COUNT_TERM(Term) +1
constexpr int term_count = 0 FOR_EACH_TERM(COUNT_TERM);
#undef COUNT_TERM

#ifndef TERMS_COMPILED_APART
#include "terms/anchor.cuh"
#include "terms/arap_tetrahedron.cuh"
#include "terms/arap_triangle.cuh"
#include "terms/bundle.cuh"
#include "terms/gauge.cuh"
#include "terms/linear_spring.cuh"
#include "terms/membrane.cuh"
#include "terms/plate.cuh"
#include "terms/rotational_spring.cuh"
#include "terms/scale_vector.cuh"
#include "terms/stitch.cuh"
#include "terms/touch.cuh"

#define SCATTER_TERM(Term, Scalar, rows, pass, slots) scatter_rows<Term<Scalar>>(rows, pass, slots)
#endif
