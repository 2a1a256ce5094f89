// How the kernels reach a term on the CPU. Each is compiled on its own, by term.cpp, so that builds are parallel
// and a change to one term recompiles no other.
#pragma once

// What `assemble_hessian` asks of each element.
struct Assembly {
    const Double4* positions;
    bool exact;
    const int* destinations;
    double* blocks;
};

#define DECLARE_TERM(Term) \
    struct Compiled##Term { \
        static const TermShape shape; \
        template <class Scalar, class Pass> \
        static int scatter(const Rows<Scalar>& rows, const Pass& pass, Four<Scalar>* slots); \
        static void assemble(const Rows<double>& rows, Assembly& assembly); \
    };
