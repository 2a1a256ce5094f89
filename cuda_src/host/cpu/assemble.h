// The Hessian as a sparse matrix, for factorising. Only the CPU does this.
#pragma once

// An element's Hessian: J^T K J, plus, if `exact`, the part that comes from its stress.
template <class Term>
struct ElementHessian {
    using Real = typename Term::Real;
    Corners<Term> column[Term::arity][3];

    DEVICE ElementHessian(const Term& term, const Corners<Term>& x, bool exact) {
        const Linearised here(term, x);
        UNROLL for (int c = 0; c < Term::arity; ++c) {
            Residuals<Term> along[3];
            UNROLL for (int r = 0; r < Term::residuals; ++r) {
                along[0].of[r] = here.jacobian[r][c].x;
                along[1].of[r] = here.jacobian[r][c].y;
                along[2].of[r] = here.jacobian[r][c].z;
            }
            UNROLL for (int axis = 0; axis < 3; ++axis) column[c][axis] = here.spread(stresses(term, along[axis]));
        }
        if (!exact) return;

        const Residuals<Term> stress = stresses(term, here.residual);
        for (int c = 0; c < Term::arity; ++c) {
            for (int axis = 0; axis < 3; ++axis) {
                Corners<Term> motion;
                UNROLL for (int other = 0; other < Term::arity; ++other) {
                    const auto unit = [&](int of) ALWAYS_INLINE { return Real(other == c && of == axis); };
                    motion.at[other] = {unit(0), unit(1), unit(2)};
                }
                const Corners<Term> turning = stress_turning(term, x, stress, motion);
                UNROLL for (int other = 0; other < Term::arity; ++other) {
                    column[c][axis].at[other] = column[c][axis].at[other] + turning.at[other];
                }
            }
        }
    }

    DEVICE void add_block(int row, int other, int lane, double* block) const {
        UNROLL for (int axis = 0; axis < 3; ++axis) {
            const auto& entries = column[row][axis].at[other];
            block[3 * axis] += entries.x.lanes[lane];
            block[3 * axis + 1] += entries.y.lanes[lane];
            block[3 * axis + 2] += entries.z.lanes[lane];
        }
    }
};

// Fills the 3 x 3 blocks on and above the diagonal, in compressed rows. Each tile fills its own vertices' rows.
// `destinations` holds, for each table, element and pair of corners a <= b, twice the block's number, plus one
// if b is the row; or -1 if another tile fills it.
KERNEL void assemble_hessian(
    const Layout* layout, double fraction, double firmness, const Double4* positions, const double* angles,
    int exact, const int* row_starts, const int* destinations, const long long* tile_destinations, double* blocks
) {
    const Tile<double> tile(layout);
    const int* const vertices = layout->tile_vertices + tile.index;
    for (long long n = 9LL * row_starts[vertices[0]]; n < 9LL * row_starts[vertices[1]]; ++n) blocks[n] = 0;

    const int* next = destinations + tile_destinations[tile.index];
    tile.for_each_element({fraction, firmness}, angles, [&](const auto& term, const auto&, int, int) ALWAYS_INLINE {
        const ElementHessian hessian(term, corners_of(term, positions), exact);
        for (int lane = 0; lane < lane_count<double>; ++lane) {
            for (int a = 0; a < term.arity; ++a) {
                for (int b = a; b < term.arity; ++b) {
                    const int destination = *next++;
                    if (destination < 0) continue;
                    double* const block = blocks + 9LL * (destination >> 1);
                    const int row = destination & 1 ? b : a;
                    hessian.add_block(row, a + b - row, lane, block);
                    // Two corners can be one vertex, and their block is then on the diagonal both ways round.
                    if (a != b && term.vertex[a][lane] == term.vertex[b][lane]) hessian.add_block(b, a, lane, block);
                }
            }
        }
    });
}
