// What a build of the kernels includes outside its namespace.
// Nothing in it may use a library's inline functions, whose copies the linker would mix between builds.
#pragma once
#include <math.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "kernel_table.h"
