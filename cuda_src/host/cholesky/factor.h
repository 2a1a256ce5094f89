// The factor L of a matrix of 3 x 3 blocks. Rows and columns here are whole blocks, that is, vertices.
#pragma once

// A block as three columns, each padded to four numbers so that it fills a vector register.
struct alignas(32) FactorBlock {
    double column[3][4];
};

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
    int* places;      // scratch, one for each row
    double* scratch;  // four for each row
    double* signs;    // four for each row: the S of L S L^T, or null for a matrix that must be positive definite
};

struct Numerics {
    // False if the matrix, with `shifts` added along the diagonal, is not positive definite,
    // or with `signs`, if a pivot is zero.
    bool (*factorise)(const Factor&, const double* matrix_blocks, const double* shifts);
    // Rows of four numbers, of which the last is ignored and becomes zero.
    void (*solve)(const Factor&, const double* right_side, double* solution);
};

namespace portable {
extern const Numerics numerics;
}
namespace avx2 {
extern const Numerics numerics;
}
