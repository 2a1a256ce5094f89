// What the equilibrium solver asks of the terms, in double precision.
#pragma once

using Double4 = Four<double>;

// The energy's gradient in x, y and z, and each vertex's share of the energy in w.
WIDE_KERNEL void gradient(
    const Layout* layout, double fraction, double firmness, const Double4* positions, const double* angles,
    double* new_angles, Double4* gradients
) {
    const Tile<double> tile(layout);
    tile.scatter({fraction, firmness}, angles, [&](const auto& term, const auto& source, auto& share) ALWAYS_INLINE {
        const Linearised here(term, corners_of(term, positions));
        remember_angle(term, source, here.residual, new_angles);
        share = energy(term, here.residual);
        return here.spread(stresses(term, here.residual));
    });
    tile.gather([&](int vertex, Double4 sum) ALWAYS_INLINE { gradients[vertex] = sum; });
}

// J^T K (r(x + step) - r - J step): the stress that a step causes beyond what a linear model foresees.
// Solving against it bends the step back into the valley that stiff terms leave open.
WIDE_KERNEL void unforeseen_gradient(
    const Layout* layout, double fraction, double firmness, const Double4* positions, const double* angles,
    const Double4* steps, Double4* gradients
) {
    const Tile<double> tile(layout);
    tile.scatter({fraction, firmness}, angles, [&](const auto& term, const auto&, auto&) ALWAYS_INLINE {
        auto x = corners_of(term, positions);
        const auto step = corners_of(term, steps);
        const Linearised here(term, x);
        UNROLL for (int c = 0; c < term.arity; ++c) x.at[c] = x.at[c] + step.at[c];
        const auto after = Linearised(term, x).residual;
        auto surprise = here.rates(step);
        UNROLL for (int r = 0; r < term.residuals; ++r) surprise.of[r] = after.of[r] - here.residual.of[r] - surprise.of[r];
        return here.spread(stresses(term, surprise));
    });
    tile.gather([&](int vertex, Double4 sum) ALWAYS_INLINE { gradients[vertex] = sum; });
}
