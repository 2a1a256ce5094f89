// All the kernels. They are written once, against a platform that says what a thread holds:
// one element on a GPU (gpu.cuh), or a vector register of elements on a CPU (host/cpu/platform.h).
#include "passes.cuh"
#include "terms.cuh"
#include "reduce.cuh"
#include "tile.cuh"
#include "dynamics.cuh"
#include "statics.cuh"
#include "conjugate_gradients.cuh"

#define FOR_EACH_KERNEL(X) \
    X(euler_step) X(verlet_step) X(fire_step) X(fire_steer) X(stiffness_bounds) X(weigh) X(survey) \
    X(gradient) X(unforeseen_gradient) \
    X(diagonal_blocks) X(cg_begin) X(cg_product) X(cg_stress_product) \
    X(cg_length) X(cg_advance) X(cg_turn) X(cg_direction)
