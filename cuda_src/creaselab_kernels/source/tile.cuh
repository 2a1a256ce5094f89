// Assembly by gathering. A block takes one tile: a run of vertices, with every element that touches them.
// Elements write their own slots in shared memory, and each vertex then sums its slots in a fixed order.
// An element on the rim of several tiles is evaluated by each, so blocks never wait for one another.
#pragma once

#define NAME_TABLE(Term) table_of_##Term,
enum { FOR_EACH_TERM(NAME_TABLE) };
#undef NAME_TABLE

struct Layout {
    Table tables[term_count];
    const int* tile_vertices;  // (tiles + 1) where each tile's vertices begin
    const int* tile_rows;      // (tiles + 1, terms) where each tile's rows begin in each table
    const int* tile_bodies;    // (tiles) the body that each tile belongs to
    const int* quad_starts;    // (vertices + 1) where each vertex's slot numbers begin
    const SlotQuad* quads;     // slot numbers, padded with slot 0, which holds zero
    void* spilled_slots;       // null, or room for the slots where shared memory is too small
    long long slots_per_tile;
};

template <class Scalar>
struct Tile {
    const Layout& layout;
    int index;
    Four<Scalar>* slots;

    DEVICE explicit Tile(const Layout* of) : layout(*of), index(block_index()) {
        Four<Scalar>* spilled = static_cast<Four<Scalar>*>(layout.spilled_slots);
        slots = SLOTS_MAY_SPILL && spilled ? spilled + index * layout.slots_per_tile : shared_memory<Four<Scalar>>();
    }

    DEVICE int body() const { return layout.tile_bodies[index]; }

    DEVICE Rows<Scalar> rows(int table, Drive<Scalar> drive, const Scalar* angles, int first_thread = 0) const {
        const int* const firsts = layout.tile_rows + index * term_count + table;
        return {layout.tables[table], firsts[0], firsts[term_count] - firsts[0], drive, angles, first_thread};
    }

    // Fills the slots with what a pass makes of each element. The corners sum to the x, y and z of
    // gather's `sum`, and the shares to its w.
    template <class Pass>
    DEVICE void scatter(Drive<Scalar> drive, const Scalar* angles, Pass pass) const {
        if (thread_index() == 0) slots[0] = {0, 0, 0, 0};
        // Each table begins at the warp after the last one's end, so that all warps have a like share.
        constexpr int warp = 32;
        int slot = 1, thread = 0;
#define SCATTER_TABLE(Term) \
    IF_USED(table_of_##Term) { \
        const Rows<Scalar> own = rows(table_of_##Term, drive, angles, thread); \
        slot += SCATTER_TERM(Term, Scalar, own, pass, slots + slot); \
        thread += (own.count + warp - 1) & -warp; \
    }
        FOR_EACH_TERM(SCATTER_TABLE)
#undef SCATTER_TABLE
        barrier();
    }

    // Calls visit(vertex, sum) for each of the tile's vertices.
    template <class Visit>
    DEVICE void gather(Visit visit) const {
        const Four<Scalar>* const in = slots;
        const int* const starts = layout.quad_starts;
        const SlotQuad* const quads = layout.quads;
        for_each_vertex([&](int vertex) ALWAYS_INLINE {
            Sum<Scalar> sum;
            ROLLED for (int q = starts[vertex], end = starts[vertex + 1]; q < end; ++q) {
                const SlotQuad quad = quads[q];
                sum.add(in[quad.a], in[quad.b], in[quad.c], in[quad.d]);
            }
            visit(vertex, sum.total());
        });
        barrier();
    }

    template <class Visit>
    DEVICE void for_each_vertex(Visit visit) const {
        const int end = layout.tile_vertices[index + 1];
        for (int vertex = layout.tile_vertices[index] + thread_index(); vertex < end; vertex += thread_count()) {
            visit(vertex);
        }
    }
};
