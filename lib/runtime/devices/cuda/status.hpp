// Turns the status of a call of CUDA's runtime into an error, and keeps track of the current
// device.
#pragma once

#include <algorithm>
#include <array>

#include <cuda_runtime_api.h>

#include "lib/base/error.hpp"

namespace cubeprobe {

inline void cuda_call(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  const std::string text =
      fmt::format("{}: {} ({})", doing, cudaGetErrorString(status), cudaGetErrorName(status));
  if (status == cudaErrorUnsupportedPtxVersion || status == cudaErrorNoKernelImageForDevice) {
    throw Refused(
        "{}; this build has no code for this GPU and driver, which scripts/package makes for "
        "Turing and later",
        text);
  }
  // Another job has the GPU or its memory; the driver's parts don't match or aren't ready; or the
  // licence or the multi-process service (MPS) is at fault.
  constexpr std::array not_of_hardware{cudaErrorDevicesUnavailable,
                                       cudaErrorMemoryAllocation,
                                       cudaErrorInsufficientDriver,
                                       cudaErrorSystemDriverMismatch,
                                       cudaErrorCompatNotSupportedOnDevice,
                                       cudaErrorSystemNotReady,
                                       cudaErrorStubLibrary,
                                       cudaErrorCallRequiresNewerDriver,
                                       cudaErrorJitCompilerNotFound,
                                       cudaErrorJitCompilationDisabled,
                                       cudaErrorDeviceNotLicensed,
                                       cudaErrorNotPermitted,
                                       cudaErrorMpsConnectionFailed,
                                       cudaErrorMpsRpcFailure,
                                       cudaErrorMpsServerNotReady,
                                       cudaErrorMpsMaxClientsReached,
                                       cudaErrorMpsMaxConnectionsReached,
                                       cudaErrorMpsClientTerminated};
  if (std::ranges::count(not_of_hardware, status) > 0) throw Refused("{}", text);
  throw Unavailable("{}", text);
}

// The runtime allocates on, and launches to, the calling thread's current device.
inline void select_cuda_device(int index) {
  thread_local int current = -1;
  if (current == index) return;
  current = -1;
  cuda_call(cudaSetDevice(index), fmt::format("opening cuda:{}", index));
  current = index;
}

}  // namespace cubeprobe
