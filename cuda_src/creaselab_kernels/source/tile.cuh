// Assembly by gathering. A block takes one tile: a run of vertices, with every element that touches them.
// Elements write their own slots in shared memory, and each vertex then sums its slots in a fixed order.
// An element on the rim of several tiles is evaluated by each, so blocks never wait for one another.
#pragma once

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
        slots = spilled ? spilled + index * layout.slots_per_tile : shared_memory<Four<Scalar>>();
    }

    DEVICE int body() const { return layout.tile_bodies[index]; }

    // Calls visit(term, source, slot, stride): corner c of the element owns slots[slot + c x stride].
    template <class Visit>
    DEVICE void for_each_element(Drive<Scalar> drive, const Scalar* angles, Visit visit) const {
        int table = 0, slot = 1;
#define VISIT_TERM(Term) slot = visit_table<Term<Scalar>>(table++, slot, drive, angles, visit);
        FOR_EACH_TERM(VISIT_TERM)
#undef VISIT_TERM
    }

    // Fills the slots with what pass(term, source, corners, share) makes of each element. The corners
    // sum to the x, y and z of `sum`, and the shares, each counted at one vertex, to its w.
    template <class Pass>
    DEVICE void scatter(Drive<Scalar> drive, const Scalar* angles, Pass pass) const {
        Four<Scalar>* const out = slots;
        if (thread_index() == 0) out[0] = {0, 0, 0, 0};
        for_each_element(drive, angles, [&](const auto& term, const auto& source, int slot, int stride) ALWAYS_INLINE {
            Lanes<Scalar> share = 0;
            const auto corners = pass(term, source, share);
            UNROLL for (int c = 0; c < term.arity; ++c) {
                store(out + slot + c * stride, corners.at[c], c == 0 ? share : Lanes<Scalar>(0));
            }
        });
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
            for (int q = starts[vertex], end = starts[vertex + 1]; q < end; ++q) {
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

  private:
    template <class Term, class Visit>
    DEVICE int visit_table(int table, int slot, Drive<Scalar> drive, const Scalar* angles, Visit& visit) const {
        constexpr int width = lane_count<Scalar>;
        const int* const rows = layout.tile_rows + index * term_count + table;
        const int first = rows[0], count = rows[term_count] - first;
        const Table columns = layout.tables[table];
        for (int e = thread_index() * width; e < count; e += thread_count() * width) {
            const Source<Scalar> source{columns, first + e, drive, angles};
            visit(Term(source), source, slot + e, count);
        }
        return slot + Term::arity * count;
    }
};

template <class Term, class Scalar>
DEVICE void remember_angle(const Term& term, const Source<Scalar>& source, const Residuals<Term>& residual, Scalar* angles) {
    if constexpr (Term::unwraps) store(angles + source.table.first_angle + source.row, term.angle(residual.of));
}
