// Where the Hessian's blocks are, and where host/cpu/assemble.h sends each element's.
#pragma once
#include "tiling.h"

struct Sparsity {
    std::vector<int> row_starts{0}, columns;  // on and above the diagonal, which comes first in each row

    Sparsity(const std::vector<IndexRows>& stencils, int vertex_count) {
        const Incidence incidence(stencils, vertex_count);
        std::vector<int> last_row_of(vertex_count, -1), found(vertex_count + 1);
        for (int row = 0; row < vertex_count; ++row) {
            int count = 0;
            incidence.around(row, [&](Incidence::Corner c) {
                const IndexRows& stencil = stencils[c.table];
                for (std::size_t other = 0; other < stencil.shape(1); ++other) {
                    const int column = stencil(c.element, other);
                    found[count] = column;
                    count += (column > row) & (last_row_of[column] != row);
                    last_row_of[column] = row;
                }
            });
            std::sort(found.begin(), found.begin() + count);
            columns.push_back(row);
            columns.insert(columns.end(), found.begin(), found.begin() + count);
            row_starts.push_back(int(columns.size()));
        }
    }

    // Appends an element's destinations, for a tile that owns the rows from `first` to `end`.
    void route(const int* vertices, int arity, int first, int end, std::vector<int>& destinations) const {
        for (int a = 0; a < arity; ++a) {
            for (int b = a; b < arity; ++b) {
                const int row = std::min(vertices[a], vertices[b]), column = vertices[a] + vertices[b] - row;
                if (row < first || row >= end) {
                    destinations.push_back(-1);
                    continue;
                }
                // Halving takes no branch, and finds the block in all but the longest rows.
                int block = row_starts[row];
                for (int step = 8; step; step /= 2) {
                    const int later = std::min(block + step, row_starts[row + 1] - 1);
                    block += (later - block) & -int(columns[later] <= column);
                }
                while (columns[block] != column) ++block;
                destinations.push_back(2 * block + (row != vertices[a]));
            }
        }
    }
};
