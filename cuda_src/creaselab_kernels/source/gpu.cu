// What is compiled for a GPU.
#include "gpu.cuh"
#include "kernels.cu"
