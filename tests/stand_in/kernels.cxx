// The CUDA kernels, compiled for the CPU. nvcc and clang-tidy check their source elsewhere.
#include "kernels/gpu/compiled.cu"

unsigned long cubeprobe::cuda::shared[48 * 1024 / sizeof(unsigned long)];
