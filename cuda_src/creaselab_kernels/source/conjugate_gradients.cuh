// Solves (Hessian + shifts) x = b without a matrix, preconditioned by the 3 x 3 diagonal blocks.
// An iteration is five launches, and its scalars never leave the device.
#pragma once

struct Descent {
    double fit, first_fit;  // r . z
    double length, turn;    // alpha and beta
    double gain;            // b . x so far
    double iterations;
    double finished;        // 1 if solved and -1 if found indefinite; then further launches do nothing
    double indefinite;      // set by the host, if negative curvature is to be passed through
};

// A symmetric 3 x 3 matrix: (xx, yy, zz) and (yz, zx, xy).
struct Symmetric {
    Double4 on, off;

    DEVICE Double4 times(Double4 v) const {
        return {on.x * v.x + off.z * v.y + off.y * v.z, off.z * v.x + on.y * v.y + off.x * v.z,
                off.y * v.x + off.x * v.y + on.z * v.z, 0};
    }

    DEVICE Symmetric shifted_inverse(double shift) const {
        const double xx = on.x + shift, yy = on.y + shift, zz = on.z + shift, yz = off.x, zx = off.y, xy = off.z;
        const Double4 same{yy * zz - yz * yz, zz * xx - zx * zx, xx * yy - xy * xy, 0};
        const Double4 mixed{zx * xy - xx * yz, xy * yz - yy * zx, yz * zx - zz * xy, 0};
        const double scale = 1 / (xx * same.x + xy * mixed.z + zx * mixed.y);
        return {scale * same, scale * mixed};
    }
};

DEVICE void keep_tile_sum(double value, double* tile_sums) {
    value = sum_block(value);
    if (thread_index() == 0) tile_sums[block_index()] = value;
}

KERNEL void diagonal_blocks(
    const Layout* layout, double fraction, double firmness, const Double4* positions, const double* angles,
    Symmetric* blocks
) {
    const Tile<double> tile(layout);
    for (int half = 0; half < 2; ++half) {
        tile.scatter({fraction, firmness}, angles, DiagonalEntries{positions, half == 0});
        tile.gather([&](int vertex, Double4 sum) ALWAYS_INLINE { (half == 0 ? blocks[vertex].on : blocks[vertex].off) = sum; });
    }
}

// Begins at x = 0, with b in `residuals`. cg_turn and cg_direction follow, on a zeroed Descent.
KERNEL void cg_begin(
    const Layout* layout, const Symmetric* blocks, const double* shifts, const Double4* residuals,
    Symmetric* inverses, Double4* solution, Double4* directions, double* tile_sums
) {
    double fit = 0;
    Tile<double>(layout).for_each_vertex([&](int vertex) ALWAYS_INLINE {
        inverses[vertex] = blocks[vertex].shifted_inverse(shifts[vertex]);
        solution[vertex] = directions[vertex] = {0, 0, 0, 0};
        fit += dot(residuals[vertex], inverses[vertex].times(residuals[vertex]));
    });
    keep_tile_sum(fit, tile_sums);
}

KERNEL void cg_product(
    const Layout* layout, double fraction, double firmness, const Double4* positions, const double* angles,
    const Descent* descent, const double* shifts, const Double4* directions, Double4* products, double* tile_sums, int
) {
    if (descent->finished) return;
    const Tile<double> tile(layout);
    tile.scatter({fraction, firmness}, angles, HessianProduct{positions, directions});
    double curvature = 0;
    tile.gather([&](int vertex, Double4 sum) ALWAYS_INLINE {
        products[vertex] = sum + shifts[vertex] * directions[vertex];
        curvature += dot(directions[vertex], products[vertex]);
    });
    keep_tile_sum(curvature, tile_sums);
}

// Follows cg_product, and adds the rest of the exact Hessian.
KERNEL void cg_stress_product(
    const Layout* layout, double fraction, double firmness, const Double4* positions, const double* angles,
    const Descent* descent, const Double4* directions, Double4* products, double* tile_sums, int
) {
    if (descent->finished) return;
    const Tile<double> tile(layout);
    tile.scatter({fraction, firmness}, angles, HessianRemainder{positions, directions});
    double curvature = 0;
    tile.gather([&](int vertex, Double4 sum) ALWAYS_INLINE {
        products[vertex] = products[vertex] + sum;
        curvature += dot(directions[vertex], products[vertex]);
    });
    keep_tile_sum(curvature, tile_sums);
}

// One block.
KERNEL void cg_length(Descent* descent, const double* tile_sums, int tile_count, int) {
    const double curvature = sum_of(tile_sums, tile_count);
    if (thread_index() != 0 || descent->finished) return;
    if (!(curvature > 0 || (descent->indefinite && curvature < 0))) {
        descent->finished = -1;
        return;
    }
    descent->length = descent->fit / curvature;
    descent->gain += descent->length * descent->fit;
    descent->iterations += 1;
}

KERNEL void cg_advance(
    const Layout* layout, const Descent* descent, const Symmetric* inverses, const Double4* directions,
    const Double4* products, Double4* solution, Double4* residuals, double* tile_sums, int
) {
    if (descent->finished) return;
    const double length = descent->length;
    double fit = 0;
    Tile<double>(layout).for_each_vertex([&](int vertex) ALWAYS_INLINE {
        solution[vertex] = solution[vertex] + length * directions[vertex];
        const Double4 residual = residuals[vertex] - length * products[vertex];
        residuals[vertex] = residual;
        fit += dot(residual, inverses[vertex].times(residual));
    });
    keep_tile_sum(fit, tile_sums);
}

// One block. Finishes when the preconditioned residual has shrunk by `tolerance`.
KERNEL void cg_turn(Descent* descent, const double* tile_sums, int tile_count, double tolerance, int) {
    const double fit = sum_of(tile_sums, tile_count);
    if (thread_index() != 0 || descent->finished) return;
    if (descent->iterations == 0) descent->first_fit = fit;
    else descent->turn = fit / descent->fit;
    descent->fit = fit;
    if (!(fit > tolerance * tolerance * descent->first_fit)) descent->finished = 1;
}

KERNEL void cg_direction(
    const Layout* layout, const Descent* descent, const Symmetric* inverses, const Double4* residuals,
    Double4* directions, int
) {
    if (descent->finished) return;
    const double turn = descent->turn;
    Tile<double>(layout).for_each_vertex([&](int vertex) ALWAYS_INLINE {
        directions[vertex] = inverses[vertex].times(residuals[vertex]) + turn * directions[vertex];
    });
}
