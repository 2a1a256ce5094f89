// The CUDA model on a CPU. A block has one thread, so barriers are nothing, and that thread holds a vector
// register of elements where a GPU thread holds one.
#pragma once

#define ALWAYS_INLINE __attribute__((always_inline))
#define DEVICE inline ALWAYS_INLINE
#define KERNEL static
#define IF_USED(table)
#define SLOTS_MAY_SPILL true
#define UNROLL _Pragma("GCC unroll 32")
#define ROLLED _Pragma("GCC unroll 1")

#include "source/scalars.cuh"
#include "source/vector.cuh"
#include "float4.h"
#include "pack.h"
#include "elementary.h"
#include "rows.h"

template <class Scalar>
using Lanes = Pack<Scalar>;

extern thread_local Block current_block;

DEVICE int block_index() { return current_block.index; }
DEVICE int thread_index() { return 0; }
DEVICE int thread_count() { return 1; }
DEVICE void barrier() {}

template <class Value>
DEVICE Value* shared_memory() {
    return static_cast<Value*>(current_block.shared_memory);
}
