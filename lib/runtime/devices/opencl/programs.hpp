// Compiles kernels for one device, each source once for each set of its parameters.
#pragma once

#include <map>
#include <set>

#include "lib/runtime/devices/opencl/loader.hpp"
#include "lib/runtime/launch/gpu.hpp"

namespace cubeprobe {

class Programs {
 public:
  Programs(cl_context context, cl_device_id device, const std::optional<Planes>& planes);

  struct Made {
    Owned<cl_kernel> kernel;
    bool is_new = false;  // Not launched yet. Some drivers finish compiling in the first launch.
  };
  // Makes a kernel with no arguments set. Throws Unavailable, with the compiler's log.
  Made make(const GpuKernel& kernel);

 private:
  [[nodiscard]] Owned<cl_program> build(const GpuKernel& kernel, const std::string& options) const;

  cl_context context_;
  cl_device_id device_;
  std::string plane_options_;
  std::map<std::pair<const char*, std::string>, Owned<cl_program>> built_;
  std::set<std::pair<cl_program, std::string>> entries_;
};

}  // namespace cubeprobe
