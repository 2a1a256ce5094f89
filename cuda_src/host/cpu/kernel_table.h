// How a build of the kernels is called, whichever vector instructions it was compiled for.
#pragma once

struct Block {
    int index;
    void* shared_memory;
};

// One argument of a kernel.
union Word {
    void* pointer;
    long long integer;
    double real;
};

struct Kernel {
    const char* name;
    const char* signature;  // a letter for each argument, as in Python's struct (P, i or d), or L for a layout
    void (*run)(const Word* arguments, Block block);
};

struct TermShape {
    const char* name;
    int arity;
    bool unwraps, only_moves;
};

// The kernels end with a null name, and the terms with a null.
struct KernelTable {
    const Kernel* kernels;
    const TermShape* const* terms;
};

namespace portable {
extern const KernelTable table;
}
namespace avx2 {
extern const KernelTable table;
}
