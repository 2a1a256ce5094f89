// The Hessian as a sparse matrix, for factorising. Only the CPU does this.
#pragma once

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

    Assembly assembly{positions, exact != 0, destinations + tile_destinations[tile.index], blocks};
    int table = 0;
#define ASSEMBLE_TABLE(Term) Compiled##Term::assemble(tile.rows(table++, {fraction, firmness}, angles), assembly);
    FOR_EACH_TERM(ASSEMBLE_TABLE)
#undef ASSEMBLE_TABLE
}
