// OpenCL's functions, from the standard loader, which is opened on first use.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <CL/cl.h>

// Looks up the OpenCL function `name`. Valid only after `opencl_devices` has returned.
#define OPENCL(name)                                                          \
  ([] {                                                                       \
    static const auto found =                                                 \
        reinterpret_cast<decltype(&::name)>(cubeprobe::opencl_symbol(#name)); \
    return found;                                                             \
  }())

namespace cubeprobe {

void* opencl_symbol(const char* name) noexcept;
// Throws Unavailable unless `status` is CL_SUCCESS.
void opencl_call(cl_int status, std::string_view doing);

struct OpenclRelease {
  void operator()(cl_context handle) const { OPENCL(clReleaseContext)(handle); }
  void operator()(cl_command_queue handle) const { OPENCL(clReleaseCommandQueue)(handle); }
  void operator()(cl_mem handle) const { OPENCL(clReleaseMemObject)(handle); }
  void operator()(cl_program handle) const { OPENCL(clReleaseProgram)(handle); }
  void operator()(cl_kernel handle) const { OPENCL(clReleaseKernel)(handle); }
  void operator()(cl_event handle) const { OPENCL(clReleaseEvent)(handle); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, OpenclRelease>;

// Calls an OpenCL function that returns a handle and puts its status in its last parameter.
template <typename Create, typename... Args>
auto opencl_make(std::string_view doing, Create create, Args... args) {
  cl_int status = CL_SUCCESS;
  Owned<decltype(create(args..., &status))> handle(create(args..., &status));
  opencl_call(status, doing);
  return handle;
}

// Calls an OpenCL query twice: first for the size of its answer, then for the answer.
template <typename T, typename Ask, typename... Args>
std::vector<T> opencl_info(Ask ask, Args... args) {
  std::size_t bytes = 0;
  opencl_call(ask(args..., 0, nullptr, &bytes), "describing a device");
  std::vector<T> answer(bytes / sizeof(T) + 1);
  opencl_call(ask(args..., bytes, answer.data(), nullptr), "describing a device");
  return answer;  // The extra last element is 0, which terminates a string.
}

std::vector<cl_device_id> opencl_devices();
std::string device_text(cl_device_id device, cl_device_info what);
bool has_extension(cl_device_id device, std::string_view name);

}  // namespace cubeprobe
