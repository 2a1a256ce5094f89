// The factor L of a matrix of 3 x 3 blocks. Rows and columns here are whole blocks, that is, vertices.
#pragma once

// A block as three columns, each padded to four numbers so that it fills a vector register.
struct alignas(32) FactorBlock {
    double column[3][4];
};

constexpr int widest_panel = 24;  // four of its rows stay in the first-level cache

// Neighbouring columns with the same rows below them, stored densely, row after row.
// A diagonal block holds the inverse of its own triangle.
struct Panel {
    int first_column, width, height;
    long long first_row;    // in Factor::rows; the panel's own columns come first
    long long first_block;  // in Factor::blocks
    int first_update, first_entry;
};

// The rows from `first` to `end` of an earlier panel are columns of this one.
struct Update {
    int panel, first, end;
};

// Where one of the matrix's blocks goes in its panel.
struct Entry {
    int source, place;
    bool transposed;
};

struct Factor {
    int size, panel_count;
    const int* order;     // the vertex of each column
    const Panel* panels;  // with one more at the end
    const int* rows;
    const Update* updates;
    const Entry* entries;
    FactorBlock* blocks;
    double* unknowns;  // four for each row, of which the last is zero
    double* signs;     // four for each row: the S of L S L^T, or null for a matrix that must be positive definite
};

// One pass over the panels, which threads may share.
struct Pass {
    char* finished;  // for each column
    char failed;     // the matrix, with `shifts` along its diagonal, is not positive definite; with `signs`, a pivot is zero
};

// Each takes the panels from `first` to `end`, and waits for any others that they need, so those must have been begun.
struct Numerics {
    // `places` is scratch, one for each row.
    void (*factorise)(const Factor&, Pass&, int first, int end, const double* matrix_blocks, const double* shifts, int* places);
    // These two solve in place, in `Factor::unknowns`.
    void (*forwards)(const Factor&, Pass&, int first, int end);
    void (*backwards)(const Factor&, Pass&, int first, int end);
};

namespace portable {
extern const Numerics numerics;
}
namespace avx512 {
extern const Numerics numerics;
}
namespace avx2 {
extern const Numerics numerics;
}
