// Left-looking supernodal Cholesky, compiled once for each set of vector instructions.
#include <sched.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "factor.h"

#define UNROLL _Pragma("GCC unroll 8")
#define INLINE inline __attribute__((always_inline))

namespace BUILD {
namespace {

constexpr int cache_line = 64;

typedef double Column __attribute__((vector_size(32), may_alias));
typedef double LooseColumn __attribute__((vector_size(32), may_alias, aligned(8)));

Column* columns_of(FactorBlock* block) { return reinterpret_cast<Column*>(block); }
const Column* columns_of(const FactorBlock* block) { return reinterpret_cast<const Column*>(block); }

// A register holds a column from each of `stacked` rows. Every build with fused products gives the same bits,
// since the rows never mix.
#ifdef __AVX512F__
constexpr int stacked = 2, most_rows = 8;
typedef __m512d Stack;

INLINE Stack stack_of(const Column* first, int stride) { return _mm512_maskz_insertf64x4(0xff, _mm512_castpd256_pd512(first[0]), first[stride], 1); }
INLINE Column layer_of(Stack stack, int layer) {
    return layer ? _mm512_maskz_extractf64x4_pd(0xf, stack, 1) : _mm512_maskz_extractf64x4_pd(0xf, stack, 0);
}
#else
#ifdef __AVX2__
constexpr int stacked = 1, most_rows = 4;
#else
constexpr int stacked = 1, most_rows = 2;
#endif
typedef Column Stack;

INLINE Stack stack_of(const Column* first, int) { return *first; }
INLINE Column layer_of(Stack stack, int) { return stack; }
#endif

INLINE void add_products(Stack* sums, Stack value, double a, double b, double c) {
#ifdef __AVX2__
    asm("" : "+v"(value));  // or it is loaded again for each product
#endif
    sums[0] += value * a;
    sums[1] += value * b;
    sums[2] += value * c;
}

// For `count` neighbouring rows, target(n) -= row n x signs x other^T over their first `depth` blocks.
template <bool has_signs, int count, class Target>
INLINE void subtract_products(
    const FactorBlock* rows, int width, const FactorBlock* other, int depth, const double* signs, Target target
) {
    constexpr int stacks = (count + stacked - 1) / stacked;
    Stack sum[stacks][3] = {};
    const Column* left = columns_of(rows);
    const double* right = other->column[0];
    for (int k = 0; k < 3 * depth; ++k, ++left, right += 4) {
        const double sign = has_signs ? signs[k + k / 3] : 1;
        const double a = sign * right[0], b = sign * right[1], c = sign * right[2];
        UNROLL for (int n = 0; n < stacks; ++n) {
            add_products(sum[n], stack_of(left + 3 * n * stacked * width, n * stacked + 1 < count ? 3 * width : 0), a, b, c);
        }
    }
    UNROLL for (int n = 0; n < count; ++n) {
        Column* const out = columns_of(target(n));
        UNROLL for (int c = 0; c < 3; ++c) out[c] -= layer_of(sum[n / stacked][c], n % stacked);
    }
}

template <int n>
struct Count {
    static constexpr int value = n;
};

template <int count, class Visit>
INLINE void in_one_group(int row, int end, Visit visit) {
    if (row + count == end) visit(Count<count>(), row);
    else if constexpr (count > 1) in_one_group<count - 1>(row, end, visit);
}

// Calls visit(count, row) on as many rows at a time as the registers hold.
template <class Visit>
INLINE void in_groups(int row, int end, Visit visit) {
    for (; row + most_rows <= end; row += most_rows) visit(Count<most_rows>(), row);
    if (row < end) in_one_group<most_rows - 1>(row, end, visit);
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

#ifdef __AVX2__
// `most_rows` neighbouring rows in three registers, with every fourth in the others' spare lanes, so that no lane
// is idle. That pays where each row meets many others.
constexpr int least_to_pack = 6;

struct PackedRows {
    Stack lanes[3 * widest_panel][3];

    template <bool has_signs>
    INLINE void pack(const FactorBlock* rows, int width, const double* signs) {
        const Column* from = columns_of(rows);
        for (int k = 0; k < 3 * width; ++k, ++from) {
            const Stack fourth = stack_of(from + 9 * width, 12 * width);
            UNROLL for (int n = 0; n < 3; ++n) {
                lanes[k][n] = with_spare_lanes(stack_of(from + 3 * n * width, 12 * width), fourth, n);
                if (has_signs) lanes[k][n] *= signs[k + k / 3];
            }
        }
    }

    // targets[n][column] -= row n x other^T. Meanwhile it asks memory for a line at `wanted` with each block.
    INLINE void subtract_products(const FactorBlock* other, int depth, FactorBlock* const* targets, int column, const char* wanted) const {
        UNROLL for (int n = 0; n < most_rows; ++n) __builtin_prefetch(targets[n] + column), __builtin_prefetch(targets[n][column].column[2]);
        Stack sum[3][3] = {};
        for (int block = 0; block < depth; ++block) {
            __builtin_prefetch(wanted + cache_line * block, 0, 2);
            UNROLL for (int k = 0; k < 3; ++k) {
                const double* const right = other[block].column[k];
                const double a = right[0], b = right[1], c = right[2];
                UNROLL for (int n = 0; n < 3; ++n) add_products(sum[n], lanes[3 * block + k][n], a, b, c);
            }
        }
        UNROLL for (int c = 0; c < 3; ++c) {
            const Stack rows[] = {
                with_spare_lanes(sum[0][c], Stack{}, 0), with_spare_lanes(sum[1][c], Stack{}, 0),
                with_spare_lanes(sum[2][c], Stack{}, 0), spare_lanes_of(sum[0][c], sum[1][c], sum[2][c])
            };
            UNROLL for (int n = 0; n < most_rows; ++n) columns_of(targets[n] + column)[c] -= layer_of(rows[n % 4], n / 4);
        }
    }

#ifdef __AVX512F__
    static INLINE Stack with_spare_lanes(Stack rows, Stack from, int lane) {
        return _mm512_mask_permutexvar_pd(rows, 0x88, __m512i{0, 0, 0, lane, 0, 0, 0, 4 + lane}, from);
    }
    static INLINE Stack spare_lanes_of(Stack a, Stack b, Stack c) {
        const __m512i spare{3, 11, 3, 0, 7, 15, 7, 0};
        return _mm512_mask_permutexvar_pd(_mm512_maskz_permutex2var_pd(0x33, a, spare, b), 0x44, spare, c);
    }
#else
    static INLINE Stack with_spare_lanes(Stack rows, Stack from, int lane) { return _mm256_blend_pd(rows, _mm256_set1_pd(from[lane]), 8); }
    static INLINE Stack spare_lanes_of(Stack a, Stack b, Stack c) {
        return _mm256_permute2f128_pd(_mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, Stack{}), 0x31);
    }
#endif
};
#endif

// Blocks above the panel's diagonal may be written, and are never read.
template <bool has_signs>
void apply(const Factor& factor, const Update& update, const Panel& panel, const int* places) {
    const Panel source = factor.panels[update.panel];
    const int* const rows = factor.rows + source.first_row;
    const FactorBlock* const from = factor.blocks + source.first_block;
    FactorBlock* const to = factor.blocks + panel.first_block - panel.first_column;
    in_groups(update.first, source.height, [&](auto count, int i) {
        constexpr int rows_at_once = decltype(count)::value;
        FactorBlock* targets[rows_at_once];
        UNROLL for (int n = 0; n < rows_at_once; ++n) targets[n] = to + places[rows[i + n]] * panel.width;
        const int end = i + rows_at_once < update.end ? i + rows_at_once : update.end;
#ifdef __AVX2__
        if (rows_at_once == most_rows && source.width >= least_to_pack && end - update.first >= least_to_pack) {
            PackedRows packed;
            packed.pack<has_signs>(from + i * source.width, source.width, signs_of<has_signs>(factor, source));
            const char* const next_rows = reinterpret_cast<const char*>(from + (i + most_rows) * source.width);
            constexpr int lines_for_each_column = most_rows * sizeof(FactorBlock) / cache_line;
            for (int j = update.first; j < end; ++j) {
                const char* const wanted = next_rows + (j - update.first) % lines_for_each_column * cache_line * source.width;
                packed.subtract_products(from + j * source.width, source.width, targets, rows[j], wanted);
            }
            return;
        }
#endif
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

// The panel's own rows come first. Those below then need only them, and are finished a few at a time.
template <bool has_signs>
bool eliminate(const Factor& factor, const Panel& panel) {
    FactorBlock* const blocks = factor.blocks + panel.first_block;
    const int width = panel.width;
    double* const signs = signs_of<has_signs>(factor, panel);
    FactorBlock inverses[widest_panel];
    const auto reduce = [&](auto count, int i, int j) __attribute__((always_inline)) {
        if (j == 0) return;
        subtract_products<has_signs, decltype(count)::value>(
            blocks + i * width, width, blocks + j * width, j, signs, [&](int n) { return blocks + (i + n) * width + j; }
        );
    };
    for (int j = 0; j < width; ++j) {
        in_groups(j, width, [&](auto count, int i) { reduce(count, i, j); });
        if (!invert_root<has_signs>(blocks[j * width + j], has_signs ? signs + 4 * j : nullptr)) return false;
        inverses[j] = blocks[j * width + j];
        if constexpr (has_signs) {
            UNROLL for (int c = 0; c < 3; ++c) columns_of(inverses + j)[c] *= *reinterpret_cast<LooseColumn*>(signs + 4 * j);
        }
        for (int i = j + 1; i < width; ++i) divide(blocks + i * width + j, inverses[j]);
    }
    constexpr int rows_in_cache = 8;
    for (int first = width; first < panel.height; first += rows_in_cache) {
        const int end = first + rows_in_cache < panel.height ? first + rows_in_cache : panel.height;
        for (int j = 0; j < width; ++j) {
            in_groups(first, end, [&](auto count, int i) { reduce(count, i, j); });
            for (int i = first; i < end; ++i) divide(blocks + i * width + j, inverses[j]);
        }
    }
    return true;
}

bool is_set(const char& flag) { return __atomic_load_n(&flag, __ATOMIC_ACQUIRE); }
void set(char& flag) { __atomic_store_n(&flag, 1, __ATOMIC_RELEASE); }

void finish(Pass& pass, const Panel& panel) {
    for (int j = 0; j < panel.width; ++j) set(pass.finished[panel.first_column + j]);
}

// False if the pass has failed, and the column will never come.
inline bool await(const Pass& pass, int column) {
    for (; !is_set(pass.finished[column]); sched_yield()) {
        if (is_set(pass.failed)) return false;
    }
    return true;
}

// A panel takes its updates in one order, whichever thread made them and when, so threads change no bit.
template <bool has_signs>
void factorise_panels(const Factor& factor, Pass& pass, int first, int end, const double* matrix, const double* shifts, int* places) {
    for (const Panel* panel = factor.panels + first; panel < factor.panels + end && !is_set(pass.failed); ++panel) {
        fill(factor, *panel, matrix, shifts);
        for (int i = 0; i < panel->height; ++i) places[factor.rows[panel->first_row + i]] = i;
        for (int n = panel->first_update; n < panel[1].first_update; ++n) {
            if (!await(pass, factor.panels[factor.updates[n].panel].first_column)) return;
            apply<has_signs>(factor, factor.updates[n], *panel, places);
        }
        eliminate<has_signs>(factor, *panel) ? finish(pass, *panel) : set(pass.failed);
    }
}

void factorise(const Factor& factor, Pass& pass, int first, int end, const double* matrix, const double* shifts, int* places) {
    (factor.signs ? factorise_panels<true> : factorise_panels<false>)(factor, pass, first, end, matrix, shifts, places);
}

// A solve reads each block once each way, so it goes as fast as memory answers.
constexpr int blocks_ahead = 32;

inline void ask_for(const FactorBlock* block) {
    __builtin_prefetch(block);
    __builtin_prefetch(block->column[2]);
}

inline Column times(const FactorBlock* block, const LooseColumn& x) {
    const Column* const c = columns_of(block);
    return c[0] * x[0] + c[1] * x[1] + c[2] * x[2];
}

inline Column totals(Column a, Column b, Column c) {
    return Column{a[0] + a[1] + a[2], b[0] + b[1] + b[2], c[0] + c[1] + c[2], 0};
}

// Takes what is known of a panel's columns from its rows `first` to `end`.
inline void substitute(const Factor& factor, const Panel& panel, int first, int end, LooseColumn* x) {
    const int* const rows = factor.rows + panel.first_row;
    const int width = panel.width;
    const LooseColumn* const known = x + panel.first_column;
    const FactorBlock* row = factor.blocks + panel.first_block + first * width;
    for (int i = first; i < end; ++i, row += width) {
        LooseColumn value = x[rows[i]];
        for (int j = 0; j < width && j < i; ++j) ask_for(row + j + blocks_ahead), value -= times(row + j, known[j]);
        x[rows[i]] = i < width ? times(row + i, value) : value;
    }
}

// A panel sends its part to the rows within the range, and fetches the parts from before it. The order is the same.
void forwards(const Factor& factor, Pass& pass, int first, int end) {
    LooseColumn* const x = reinterpret_cast<LooseColumn*>(factor.unknowns);
    const int end_column = factor.panels[end].first_column;
    for (const Panel* panel = factor.panels + first; panel < factor.panels + end; ++panel) {
        for (int n = panel->first_update; n < panel[1].first_update && factor.updates[n].panel < first; ++n) {
            const Update update = factor.updates[n];
            await(pass, factor.panels[update.panel].first_column);
            substitute(factor, factor.panels[update.panel], update.first, update.end, x);
        }
        int height = panel->height;
        while (factor.rows[panel->first_row + height - 1] >= end_column) --height;
        substitute(factor, *panel, 0, height, x);
        finish(pass, *panel);
    }
}

// From the last row to the first, which is the order in which their unknowns are found.
void backwards(const Factor& factor, Pass& pass, int first, int end) {
    LooseColumn* const x = reinterpret_cast<LooseColumn*>(factor.unknowns);
    for (int number = end - 1; number >= first; --number) {
        const Panel& panel = factor.panels[number];
        const int* const rows = factor.rows + panel.first_row;
        const int width = panel.width;
        const FactorBlock* const blocks = factor.blocks + panel.first_block;
        Column sums[widest_panel][3];
        const auto add_row = [&](int i, int columns, bool is_first) __attribute__((always_inline)) {
            const Column known = x[rows[i]];
            for (int j = columns - 1; j >= 0; --j) {
                const FactorBlock* const block = blocks + i * width + j;
                ask_for(block - blocks_ahead);
                UNROLL for (int c = 0; c < 3; ++c) sums[j][c] = columns_of(block)[c] * known + (is_first ? Column{} : sums[j][c]);
            }
        };
        if (panel.height == width) __builtin_memset(sums, 0, sizeof sums);
        for (int i = panel.height - 1; i >= width; --i) {
            await(pass, rows[i]);
            i == panel.height - 1 ? add_row(i, width, true) : add_row(i, width, false);
        }
        for (int j = width - 1; j >= 0; --j) {
            const Column rest = x[rows[j]] - totals(sums[j][0], sums[j][1], sums[j][2]);
            const Column* const inverse = columns_of(blocks + j * width + j);
            x[rows[j]] = totals(inverse[0] * rest, inverse[1] * rest, inverse[2] * rest);
            add_row(j, j, false);
        }
        finish(pass, panel);
    }
}

}  // namespace

const Numerics numerics{factorise, forwards, backwards};

}  // namespace BUILD
