// What the equilibrium solver asks of the terms, in double precision.
#pragma once

// The energy's gradient in x, y and z, and each vertex's share of the energy in w.
KERNEL void gradient(
    const Layout* layout, double fraction, double firmness, const Double4* positions, const double* angles,
    double* new_angles, Double4* gradients
) {
    const Tile<double> tile(layout);
    tile.scatter({fraction, firmness}, angles, GradientAndEnergy{positions, new_angles});
    tile.gather([&](int vertex, Double4 sum) ALWAYS_INLINE { gradients[vertex] = sum; });
}

// The stress that a step causes beyond what a linear model foresees.
// Solving against it bends the step back into the valley that stiff terms leave open.
KERNEL void unforeseen_gradient(
    const Layout* layout, double fraction, double firmness, const Double4* positions, const double* angles,
    const Double4* steps, int strain_only, Double4* gradients
) {
    const Tile<double> tile(layout);
    tile.scatter({fraction, firmness}, angles, UnforeseenGradient{positions, steps, strain_only != 0});
    tile.gather([&](int vertex, Double4 sum) ALWAYS_INLINE { gradients[vertex] = sum; });
}
