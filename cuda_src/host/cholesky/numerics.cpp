// Left-looking supernodal Cholesky, compiled once for each set of vector instructions.
#include "factor.h"

#define UNROLL _Pragma("GCC unroll 4")

namespace BUILD {
namespace {

typedef double Column __attribute__((vector_size(32), may_alias));
typedef double LooseColumn __attribute__((vector_size(32), may_alias, aligned(8)));

Column* columns_of(FactorBlock* block) { return reinterpret_cast<Column*>(block); }
const Column* columns_of(const FactorBlock* block) { return reinterpret_cast<const Column*>(block); }

// For `count` neighbouring rows, target(n) -= row n x other^T over their first `depth` blocks.
template <int count, class Target>
inline __attribute__((always_inline)) void subtract_products(
    const FactorBlock* rows, int width, const FactorBlock* other, int depth, Target target
) {
    Column sum[count][3] = {};
    const Column* left = columns_of(rows);
    const double* right = other->column[0];
    for (int k = 0; k < 3 * depth; ++k, ++left, right += 4) {
        const double a = right[0], b = right[1], c = right[2];
        UNROLL for (int n = 0; n < count; ++n) {
            Column value = left[3 * n * width];
#ifdef __AVX2__
            asm("" : "+x"(value));  // or it is loaded again for each product
#endif
            sum[n][0] += value * a;
            sum[n][1] += value * b;
            sum[n][2] += value * c;
        }
    }
    UNROLL for (int n = 0; n < count; ++n) {
        Column* const out = columns_of(target(n));
        UNROLL for (int c = 0; c < 3; ++c) out[c] -= sum[n][c];
    }
}

template <int n>
struct Count {
    static constexpr int value = n;
};

// Calls visit(count, row) on as many rows at a time as the registers hold.
template <class Visit>
inline __attribute__((always_inline)) void in_groups(int row, int end, Visit visit) {
#ifdef __AVX2__
    for (; row + 4 <= end; row += 4) visit(Count<4>(), row);
#endif
    for (; row + 2 <= end; row += 2) visit(Count<2>(), row);
    if (row < end) visit(Count<1>(), row);
}

void fill(const Factor& factor, const Panel& panel, const double* matrix, const double* shifts) {
    FactorBlock* const blocks = factor.blocks + panel.first_block;
    __builtin_memset(blocks, 0, sizeof(FactorBlock) * panel.width * panel.height);
    for (int n = panel.first_entry; n < (&panel + 1)->first_entry; ++n) {
        const Entry entry = factor.entries[n];
        const double* const from = matrix + 9LL * entry.source;
        const int down = entry.transposed ? 1 : 3, across = 4 - down;
        UNROLL for (int c = 0; c < 3; ++c) {
            columns_of(blocks + entry.place)[c] = Column{from[c * across], from[c * across + down], from[c * across + 2 * down], 0};
        }
    }
    for (int j = 0; j < panel.width; ++j) {
        const double shift = shifts[factor.order[panel.first_column + j]];
        for (int c = 0; c < 3; ++c) blocks[j * panel.width + j].column[c][c] += shift;
    }
}

// Blocks above the panel's diagonal may be written, and are never read.
void apply(const Factor& factor, const Update& update, const Panel& panel) {
    const Panel source = factor.panels[update.panel];
    const int* const rows = factor.rows + source.first_row;
    const FactorBlock* const from = factor.blocks + source.first_block;
    FactorBlock* const to = factor.blocks + panel.first_block - panel.first_column;
    in_groups(update.first, source.height, [&](auto count, int i) {
        constexpr int rows_at_once = decltype(count)::value;
        FactorBlock* targets[rows_at_once];
        UNROLL for (int n = 0; n < rows_at_once; ++n) targets[n] = to + factor.places[rows[i + n]] * panel.width;
        const int end = i + rows_at_once < update.end ? i + rows_at_once : update.end;
        for (int j = update.first; j < end; ++j) {
            subtract_products<rows_at_once>(
                from + i * source.width, source.width, from + j * source.width, source.width,
                [&](int n) { return targets[n] + rows[j]; }
            );
        }
    });
}

// Replaces a symmetric block by the inverse of its Cholesky triangle.
bool invert_root(FactorBlock& block) {
    const auto& a = block.column;
    const double i0 = 1 / __builtin_sqrt(a[0][0]), l10 = a[0][1] * i0, l20 = a[0][2] * i0;
    const double i1 = 1 / __builtin_sqrt(a[1][1] - l10 * l10), l21 = (a[1][2] - l20 * l10) * i1;
    const double last = a[2][2] - l20 * l20 - l21 * l21;
    if (!(last > 0)) return false;  // an earlier failure makes this NaN or negative
    const double i2 = 1 / __builtin_sqrt(last), i10 = -l10 * i0 * i1;
    block = {{{i0, i10, -(l20 * i0 + l21 * i10) * i2, 0}, {0, i1, -l21 * i1 * i2, 0}, {0, 0, i2, 0}}};
    return true;
}

// block = block x inverse^T
inline void divide(FactorBlock* block, const FactorBlock& inverse) {
    Column* const b = columns_of(block);
    const auto& m = inverse.column;
    b[2] = b[0] * m[0][2] + b[1] * m[1][2] + b[2] * m[2][2];
    b[1] = b[0] * m[0][1] + b[1] * m[1][1];
    b[0] = b[0] * m[0][0];
}

bool eliminate(const Factor& factor, const Panel& panel) {
    FactorBlock* const blocks = factor.blocks + panel.first_block;
    const int width = panel.width;
    for (int j = 0; j < width; ++j) {
        if (j > 0) {
            in_groups(j, panel.height, [&](auto count, int i) {
                subtract_products<decltype(count)::value>(
                    blocks + i * width, width, blocks + j * width, j, [&](int n) { return blocks + (i + n) * width + j; }
                );
            });
        }
        if (!invert_root(blocks[j * width + j])) return false;
        const FactorBlock inverse = blocks[j * width + j];
        for (int i = j + 1; i < panel.height; ++i) divide(blocks + i * width + j, inverse);
    }
    return true;
}

bool factorise(const Factor& factor, const double* matrix, const double* shifts) {
    for (const Panel* panel = factor.panels; panel < factor.panels + factor.panel_count; ++panel) {
        fill(factor, *panel, matrix, shifts);
        for (int i = 0; i < panel->height; ++i) factor.places[factor.rows[panel->first_row + i]] = i;
        for (int n = panel->first_update; n < panel[1].first_update; ++n) apply(factor, factor.updates[n], *panel);
        if (!eliminate(factor, *panel)) return false;
    }
    return true;
}

inline Column times(const FactorBlock* block, const LooseColumn& x) {
    const Column* const c = columns_of(block);
    return c[0] * x[0] + c[1] * x[1] + c[2] * x[2];
}

inline Column totals(Column a, Column b, Column c) {
    return Column{a[0] + a[1] + a[2], b[0] + b[1] + b[2], c[0] + c[1] + c[2], 0};
}

void solve_forwards(const Factor& factor, const Panel& panel, LooseColumn* x) {
    const int* const rows = factor.rows + panel.first_row;
    const FactorBlock* row = factor.blocks + panel.first_block;
    for (int i = 0; i < panel.height; ++i, row += panel.width) {
        LooseColumn value = x[rows[i]];
        for (int j = 0; j < panel.width && j < i; ++j) value -= times(row + j, x[panel.first_column + j]);
        x[rows[i]] = i < panel.width ? times(row + i, value) : value;
    }
}

void solve_backwards(const Factor& factor, const Panel& panel, LooseColumn* x) {
    const int* const rows = factor.rows + panel.first_row;
    const FactorBlock* const blocks = factor.blocks + panel.first_block;
    for (int j = panel.width - 1; j >= 0; --j) {
        Column sum[3] = {};
        for (int i = j + 1; i < panel.height; ++i) {
            UNROLL for (int c = 0; c < 3; ++c) sum[c] += columns_of(blocks + i * panel.width + j)[c] * x[rows[i]];
        }
        const Column rest = x[rows[j]] - totals(sum[0], sum[1], sum[2]);
        const Column* const inverse = columns_of(blocks + j * panel.width + j);
        x[rows[j]] = totals(inverse[0] * rest, inverse[1] * rest, inverse[2] * rest);
    }
}

void solve(const Factor& factor, const double* right_side, double* solution) {
    LooseColumn* const x = reinterpret_cast<LooseColumn*>(factor.scratch);
    for (int n = 0; n < factor.size; ++n) {
        const double* const row = right_side + 4LL * factor.order[n];
        x[n] = Column{row[0], row[1], row[2], 0};
    }
    for (int n = 0; n < factor.panel_count; ++n) solve_forwards(factor, factor.panels[n], x);
    for (int n = factor.panel_count - 1; n >= 0; --n) solve_backwards(factor, factor.panels[n], x);
    for (int n = 0; n < factor.size; ++n) reinterpret_cast<LooseColumn*>(solution)[factor.order[n]] = x[n];
}

}  // namespace

const Numerics numerics{factorise, solve};

}  // namespace BUILD
