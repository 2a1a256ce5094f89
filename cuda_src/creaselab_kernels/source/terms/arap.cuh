// What the as-rigid-as-possible terms share. Their energy density is mu/2 |F - R|^2, with R the nearest rotation.
// The tangent's eigenvalues are those of Kim and Eberle, Dynamic Deformables (2022).
#pragma once

// Where a mean stretch is zero there is no derivative, and this is taken for it.
constexpr float least_stretch = 1e-6f;

// By how much less than 1 the tangent's eigenvalue is, for a turning mode with this mean stretch.
// A negative eigenvalue is multiplied by `kept`: 1 leaves it, 0 projects it, and -1 takes its magnitude.
template <class Real>
DEVICE Real turning_relief(Real stretch, Real kept, bool exact) {
    const Real eigenvalue = Real(1) - reciprocal(larger(stretch, Real(least_stretch)));
    return Real(1) - (exact ? eigenvalue : select(Real(0) > eigenvalue, kept * eigenvalue, eigenvalue));
}
