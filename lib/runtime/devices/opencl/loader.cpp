#include "lib/runtime/devices/opencl/loader.hpp"

#include <algorithm>
#include <map>

#include <dlfcn.h>

#include "lib/base/error.hpp"
#include "lib/base/system.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

// OpenCL has no error strings, so this names the statuses that the machine or driver can cause.
std::string_view status_name(cl_int status) {
  static const std::map<cl_int, std::string_view> names{
      {CL_DEVICE_NOT_AVAILABLE, "CL_DEVICE_NOT_AVAILABLE"},
      {CL_COMPILER_NOT_AVAILABLE, "CL_COMPILER_NOT_AVAILABLE"},
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
      {CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES"},
      {CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY"},
      {CL_BUILD_PROGRAM_FAILURE, "CL_BUILD_PROGRAM_FAILURE"},
      {CL_MAP_FAILURE, "CL_MAP_FAILURE"},
      {CL_INVALID_COMMAND_QUEUE, "CL_INVALID_COMMAND_QUEUE"},
      {CL_INVALID_WORK_GROUP_SIZE, "CL_INVALID_WORK_GROUP_SIZE"},
      {CL_INVALID_BUFFER_SIZE, "CL_INVALID_BUFFER_SIZE"}};
  return names.contains(status) ? names.at(status) : "an OpenCL error";
}

void* opencl_loader = nullptr;

void open_loader() {
  const std::string name = environment("CUBEPROBE_OPENCL_LOADER").value_or("libOpenCL.so.1");
  opencl_loader = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
  if (opencl_loader == nullptr) throw Unavailable("there is no OpenCL loader: {}", dlerror());
  // A loader that has the newest function that cubeprobe calls has all the others too.
  if (opencl_symbol("clEnqueueFillBuffer") == nullptr)
    throw Unavailable("{} is not an OpenCL 1.2 loader", name);
}

}  // namespace

void* opencl_symbol(const char* name) noexcept {
  return dlsym(opencl_loader, name);
}

void opencl_call(cl_int status, std::string_view doing) {
  if (status != CL_SUCCESS) throw Unavailable("{}: {} ({})", doing, status_name(status), status);
}

std::vector<cl_device_id> opencl_devices() {
  constexpr cl_int no_platform = -1001;  // CL_PLATFORM_NOT_FOUND_KHR
  open_loader();
  cl_uint count = 0;
  const cl_int status = OPENCL(clGetPlatformIDs)(0, nullptr, &count);
  if (status != no_platform) opencl_call(status, "listing the platforms");
  if (count == 0) throw Unavailable("the OpenCL loader finds no driver");
  std::vector<cl_platform_id> platforms(count);
  opencl_call(OPENCL(clGetPlatformIDs)(count, platforms.data(), nullptr), "listing the platforms");
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    // A driver for hardware that isn't there must not hide the others.
    if (OPENCL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS ||
        count == 0)
      continue;
    devices.resize(devices.size() + count);
    opencl_call(OPENCL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, count,
                                       &devices[devices.size() - count], nullptr),
                "listing the devices");
  }
  return devices;
}

std::string device_text(cl_device_id device, cl_device_info what) {
  return std::string(trim(opencl_info<char>(OPENCL(clGetDeviceInfo), device, what).data()));
}

bool has_extension(cl_device_id device, std::string_view name) {
  return std::ranges::count(split(device_text(device, CL_DEVICE_EXTENSIONS), ' '), name) > 0;
}

}  // namespace cubeprobe
