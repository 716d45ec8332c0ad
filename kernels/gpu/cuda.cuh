// CUDA's definitions of the macros and helpers that the kernels use. opencl.cl has OpenCL's.
// A kernel's source is included in a class template, whose parameters are the kernel's.
#pragma once

#include <cuda_fp16.h>

#include "lib/runtime/launch/table.h"

#define DEVICE static __device__ __forceinline__
#define KERNEL DEVICE
#define GLOBAL
#define SHARED
#define TABLE const KernelTable*
#define UNROLLED _Pragma("unroll")
#define ARGUMENTS uchar *first, uchar *second, uchar *third, TABLE table, ulong *shared
#define PLANE_SIZE 32
#define IN_PLANES(needed) (needed)
#define MEETS(needed) (needed)
#define SPLAT(Type, value) (Type::filled(value))

namespace cubeprobe::cuda {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using Widest = double;

DEVICE uint from_plane(uint word, uint distance) {
  return __shfl_xor_sync(0xffffffffU, word, static_cast<int>(distance));
}
DEVICE void sync_cube() {
  __syncthreads();
}
DEVICE uint cube_units() {
  return blockDim.x * blockDim.y * blockDim.z;
}
DEVICE uint unit_index() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
DEVICE ulong cube_index() {
  return (ulong{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
DEVICE float from_f16(ushort bits) {
  return __half2float(__ushort_as_half(bits));
}
DEVICE float as_float(uint bits) {
  return __uint_as_float(bits);
}

// A vector, aligned so that copying it takes one load or store.
template <typename T, int Width>
struct alignas(sizeof(T) * Width) Pack {
  T lanes[Width];

  template <typename Make>
  DEVICE Pack made_by(Make make) {
    Pack made;
    UNROLLED for (int lane = 0; lane < Width; ++lane) made.lanes[lane] = make(lane);
    return made;
  }
  DEVICE Pack filled(T value) {
    return made_by([=](int) { return value; });
  }
  __device__ __forceinline__ Pack operator+(Pack other) const {
    return made_by([&](int lane) { return lanes[lane] + other.lanes[lane]; });
  }
  __device__ __forceinline__ Pack operator*(Pack other) const {
    return made_by([&](int lane) { return lanes[lane] * other.lanes[lane]; });
  }
};

template <int Width>
DEVICE Pack<uint, Width> bits_of(Pack<float, Width> vector) {
  return Pack<uint, Width>::made_by([&](int lane) { return __float_as_uint(vector.lanes[lane]); });
}
template <int Width>
DEVICE Pack<uint, Width> whole_numbers(Pack<float, Width> vector) {
  return Pack<uint, Width>::made_by(
      [&](int lane) { return static_cast<uint>(__float2int_rz(vector.lanes[lane])); });
}

}  // namespace cubeprobe::cuda
