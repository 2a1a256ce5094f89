// Left-looking supernodal Cholesky, compiled once for each set of vector instructions.
#include "factor.h"

#define UNROLL _Pragma("GCC unroll 4")

namespace BUILD {
namespace {

typedef double Column __attribute__((vector_size(32), may_alias));
typedef double LooseColumn __attribute__((vector_size(32), may_alias, aligned(8)));

Column* columns_of(FactorBlock* block) { return reinterpret_cast<Column*>(block); }
const Column* columns_of(const FactorBlock* block) { return reinterpret_cast<const Column*>(block); }

// For `count` neighbouring rows, target(n) -= row n x signs x other^T over their first `depth` blocks.
template <bool has_signs, int count, class Target>
inline __attribute__((always_inline)) void subtract_products(
    const FactorBlock* rows, int width, const FactorBlock* other, int depth, const double* signs, Target target
) {
    Column sum[count][3] = {};
    const Column* left = columns_of(rows);
    const double* right = other->column[0];
    for (int k = 0; k < 3 * depth; ++k, ++left, right += 4) {
        const double sign = has_signs ? signs[k + k / 3] : 1;
        const double a = sign * right[0], b = sign * right[1], c = sign * right[2];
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

template <bool has_signs>
double* signs_of(const Factor& factor, const Panel& panel) {
    return has_signs ? factor.signs + 4LL * panel.first_column : nullptr;
}

// Blocks above the panel's diagonal may be written, and are never read.
template <bool has_signs>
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
            subtract_products<has_signs, rows_at_once>(
                from + i * source.width, source.width, from + j * source.width, source.width,
                signs_of<has_signs>(factor, source), [&](int n) { return targets[n] + rows[j]; }
            );
        }
    });
}

// Replaces a symmetric block by the inverse of its Cholesky triangle.
template <bool has_signs>
bool invert_root(FactorBlock& block, double* signs) {
    const auto& a = block.column;
    const auto sign_of = [](double pivot) { return has_signs && pivot < 0 ? -1.0 : 1.0; };
    const double s0 = sign_of(a[0][0]), i0 = 1 / __builtin_sqrt(s0 * a[0][0]);
    const double l10 = s0 * a[0][1] * i0, l20 = s0 * a[0][2] * i0, second = a[1][1] - s0 * l10 * l10;
    const double s1 = sign_of(second), i1 = 1 / __builtin_sqrt(s1 * second), l21 = s1 * (a[1][2] - s0 * l20 * l10) * i1;
    const double third = a[2][2] - s0 * l20 * l20 - s1 * l21 * l21, s2 = sign_of(third), last = s2 * third;
    if (!(last > 0)) return false;  // an earlier failure makes this NaN or negative
    if (has_signs && __builtin_isinf(last)) return false;
    if (has_signs) *reinterpret_cast<LooseColumn*>(signs) = Column{s0, s1, s2, 0};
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

template <bool has_signs>
bool eliminate(const Factor& factor, const Panel& panel) {
    FactorBlock* const blocks = factor.blocks + panel.first_block;
    const int width = panel.width;
    double* const signs = signs_of<has_signs>(factor, panel);
    for (int j = 0; j < width; ++j) {
        if (j > 0) {
            in_groups(j, panel.height, [&](auto count, int i) {
                subtract_products<has_signs, decltype(count)::value>(
                    blocks + i * width, width, blocks + j * width, j, signs,
                    [&](int n) { return blocks + (i + n) * width + j; }
                );
            });
        }
        if (!invert_root<has_signs>(blocks[j * width + j], has_signs ? signs + 4 * j : nullptr)) return false;
        FactorBlock inverse = blocks[j * width + j];
        if constexpr (has_signs) {
            UNROLL for (int c = 0; c < 3; ++c) columns_of(&inverse)[c] *= *reinterpret_cast<LooseColumn*>(signs + 4 * j);
        }
        for (int i = j + 1; i < panel.height; ++i) divide(blocks + i * width + j, inverse);
    }
    return true;
}

template <bool has_signs>
bool factorise_panels(const Factor& factor, const double* matrix, const double* shifts) {
    for (const Panel* panel = factor.panels; panel < factor.panels + factor.panel_count; ++panel) {
        fill(factor, *panel, matrix, shifts);
        for (int i = 0; i < panel->height; ++i) factor.places[factor.rows[panel->first_row + i]] = i;
        for (int n = panel->first_update; n < panel[1].first_update; ++n) {
            apply<has_signs>(factor, factor.updates[n], *panel);
        }
        if (!eliminate<has_signs>(factor, *panel)) return false;
    }
    return true;
}

bool factorise(const Factor& factor, const double* matrix, const double* shifts) {
    return (factor.signs ? factorise_panels<true> : factorise_panels<false>)(factor, matrix, shifts);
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
    for (int n = 0; factor.signs && n < factor.size; ++n) x[n] *= reinterpret_cast<LooseColumn*>(factor.signs)[n];
    for (int n = factor.panel_count - 1; n >= 0; --n) solve_backwards(factor, factor.panels[n], x);
    for (int n = 0; n < factor.size; ++n) reinterpret_cast<LooseColumn*>(solution)[factor.order[n]] = x[n];
}

}  // namespace

const Numerics numerics{factorise, solve};

}  // namespace BUILD
