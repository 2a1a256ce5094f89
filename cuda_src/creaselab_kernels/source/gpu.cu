// What is compiled for a GPU. cuda/compiler.py defines BLOCK_THREADS, USED_TERMS and SLOTS_MAY_SPILL
// before it, and adds an entry that calls one kernel.
#include "gpu.cuh"
#include "kernels.cu"

static_assert(term_count <= 64, "USED_TERMS has a bit for each term");

// An argument of an entry, which takes the type that the kernel asks for.
struct Pointer {
    void* address;

    template <class Value>
    DEVICE operator Value*() const {
        return static_cast<Value*>(address);
    }
};
