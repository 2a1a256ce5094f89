// Every term. One is a struct that loads an element and evaluates its residuals r and their Jacobian;
// its energy is the sum of stiffness x r^2 / 2. element.cuh derives all else from that.
#pragma once
#include "terms/anchor.cuh"
#include "terms/linear_spring.cuh"
#include "terms/membrane.cuh"
#include "terms/rotational_spring.cuh"

#define FOR_EACH_TERM(X) X(LinearSpring) X(Membrane) X(VertexArmSpring) X(EdgeArmSpring) X(Anchor)

#define COUNT_TERM(Term) +1
constexpr int term_count = 0 FOR_EACH_TERM(COUNT_TERM);
#undef COUNT_TERM
