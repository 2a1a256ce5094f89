// Divides a lattice into the tiles of source/tile.cuh.
#pragma once
#include <algorithm>
#include <numeric>

#include "checked_arrays.h"

using host::IndexRows;

constexpr int row_padding = 8;  // the most elements that one thread takes at once

// The elements around each vertex, in the order in which their slots are summed.
struct Incidence {
    struct Corner {
        int element;
        short table, corner;
    };
    std::vector<std::size_t> starts;
    std::vector<Corner> corners;

    Incidence(const std::vector<IndexRows>& stencils, int vertex_count) : starts(vertex_count + 2) {
        for (const IndexRows& stencil : stencils) {
            host::require_indices(stencil, vertex_count, "a stencil");
            for (std::size_t n = 0; n < stencil.size(); ++n) ++starts[stencil.data()[n] + 2];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        corners.resize(starts.back());
        for (std::size_t table = 0; table < stencils.size(); ++table) {
            const IndexRows& stencil = stencils[table];
            for (std::size_t e = 0; e < stencil.shape(0); ++e) {
                for (std::size_t c = 0; c < stencil.shape(1); ++c) {
                    corners[starts[stencil(e, c) + 1]++] = {int(e), short(table), short(c)};
                }
            }
        }
    }

    template <class Visit>
    void around(int vertex, Visit visit) const {
        for (std::size_t n = starts[vertex]; n < starts[vertex + 1]; ++n) visit(corners[n]);
    }
};

class Tiler {
  public:
    std::vector<int> tile_vertices{0}, tile_rows, quad_starts{0};
    std::vector<unsigned short> quads;
    std::vector<std::vector<int>> elements;  // of each table's rows
    int most_slots = 0;

    Tiler(const std::vector<IndexRows>& stencils, int vertex_count)
        : tile_rows(stencils.size()), elements(stencils.size()), stencils(stencils), incidence(stencils, vertex_count) {
        for (const IndexRows& stencil : stencils) latest_row.emplace_back(stencil.shape(0), -1);
    }

    // Tiles the vertices up to `end`. A tile takes vertices while they fit, and always at least one.
    void cover(int end, int slot_budget) {
        int padding = 1;
        for (const IndexRows& stencil : stencils) padding += stencil.size() ? (row_padding - 1) * stencil.shape(1) : 0;
        for (int vertex = tile_vertices.back(); vertex < end;) {
            int slots = padding + admit(vertex++);
            while (vertex < end && slots + cost(vertex) <= slot_budget) slots += admit(vertex++);
            close(vertex);
        }
    }

  private:
    using Corner = Incidence::Corner;
    const std::vector<IndexRows>& stencils;
    const Incidence incidence;
    std::vector<std::vector<int>> latest_row;

    int first_row(int table) const { return tile_rows[tile_rows.size() - stencils.size() + table]; }
    bool is_new(Corner c) const { return latest_row[c.table][c.element] < first_row(c.table); }

    int cost(int vertex) const {
        int slots = 0;
        incidence.around(vertex, [&](Corner c) { slots += is_new(c) ? stencils[c.table].shape(1) : 0; });
        return slots;
    }

    int admit(int vertex) {
        const int slots = cost(vertex);
        incidence.around(vertex, [&](Corner c) {
            if (!is_new(c)) return;
            latest_row[c.table][c.element] = int(elements[c.table].size());
            elements[c.table].push_back(c.element);
        });
        return slots;
    }

    void close(int end) {
        std::vector<int> first_slot, count;
        int slots = 1;
        for (std::size_t table = 0; table < stencils.size(); ++table) {
            std::vector<int>& rows = elements[table];
            while (rows.size() % row_padding) rows.push_back(rows.back());
            first_slot.push_back(slots);
            count.push_back(int(rows.size()) - first_row(table));
            slots += count.back() * stencils[table].shape(1);
        }
        most_slots = std::max(most_slots, slots);
        for (int vertex = tile_vertices.back(); vertex < end; ++vertex) {
            incidence.around(vertex, [&](Corner c) {
                const int row = latest_row[c.table][c.element] - first_row(c.table);
                quads.push_back(first_slot[c.table] + c.corner * count[c.table] + row);
            });
            while (quads.size() % 4) quads.push_back(0);
            quad_starts.push_back(int(quads.size() / 4));
        }
        tile_vertices.push_back(end);
        for (const std::vector<int>& rows : elements) tile_rows.push_back(int(rows.size()));
    }
};
