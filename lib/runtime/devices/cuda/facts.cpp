#include <map>

#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "lib/runtime/devices/cuda/cuda.hpp"
#include "lib/runtime/devices/cuda/status.hpp"

namespace cubeprobe {
namespace {

Extent extent_from(std::span<const int, 3> limits) {
  return {static_cast<std::uint32_t>(limits[0]), static_cast<std::uint32_t>(limits[1]),
          static_cast<std::uint32_t>(limits[2])};
}

// The memory bus's peak rate: data moves on both edges of the clock that the driver reports. An
// integrated GPU reports its clock differently, and so gets no rate.
std::optional<double> cuda_bus_rate(int index, const cudaDeviceProp& device) {
  int kilohertz = 0;
  if (device.integrated != 0 ||
      cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, index) != cudaSuccess) {
    return std::nullopt;
  }
  const double rate = 2 * (kilohertz * 1e3) * device.memoryBusWidth / 8;
  return rate > 0 ? std::optional(rate) : std::nullopt;
}

std::string cuda_pci_address(int index) {
  std::array<char, 32> address{};
  const bool known = cudaDeviceGetPCIBusId(address.data(), address.size(), index) == cudaSuccess;
  return known ? lower_case(address.data()) : "";
}

// A runtime works with any driver of its major version, or a later one.
std::string needed_driver() {
  constexpr int major = CUDART_VERSION / 1000;
  const std::map<int, const char*> first_drivers{{12, " (525 or later)"}, {13, " (580 or later)"}};
  return fmt::format("this cubeprobe needs a driver for CUDA {}{}", major,
                     first_drivers.contains(major) ? first_drivers.at(major) : "");
}

GpuFacts cuda_facts(int index, const cudaDeviceProp& device, const std::string& driver) {
  const auto warp = static_cast<std::uint32_t>(device.warpSize);
  const auto multiprocessors = static_cast<std::uint32_t>(device.multiProcessorCount);
  return {
      .name = std::begin(device.name),
      .vendor = "NVIDIA",
      .driver = driver,
      .shares_host_memory = device.integrated != 0,
      .has_f64 = true,
      .multiprocessors = multiprocessors,
      .memory = device.totalGlobalMem,
      .largest_buffer = device.totalGlobalMem,
      .cache_bytes = static_cast<Bytes>(device.l2CacheSize),
      .bus_rate = cuda_bus_rate(index, device),
      .properties = {.id = fmt::format("cuda:{}", index),
                     .usual_cube_units = gpu_cube_units,
                     .max_cube_units = gpu_cube_units,
                     .max_cube_size = extent_from(device.maxThreadsDim),
                     .max_cube_count = extent_from(device.maxGridSize),
                     .max_shared_bytes = device.sharedMemPerBlock,
                     .planes = Planes{warp, warp},
                     .vector_bytes = 16,
                     .busy_units = std::uint64_t{multiprocessors} *
                                   static_cast<std::uint32_t>(device.maxThreadsPerMultiProcessor)},
      .pci_address = cuda_pci_address(index),
      .uuid = "GPU-" + uuid_text(std::as_bytes(std::span(device.uuid.bytes)))};
}

}  // namespace

std::vector<GpuFacts> list_cuda_gpus() {
  int version = 0;
  cuda_call(cudaDriverGetVersion(&version), "asking for the driver");
  // With no driver, the runtime's own error would say that the driver is too old.
  if (version == 0)
    throw Unavailable("no NVIDIA driver is installed (libcuda.so.1); {}", needed_driver());
  const std::string module = read_system_file("/sys/module/nvidia/version");
  const std::string driver = fmt::format("{}{}CUDA {}.{}", module, module.empty() ? "" : ", ",
                                         version / 1000, version % 1000 / 10);
  int count = 0;
  const cudaError_t listed = cudaGetDeviceCount(&count);
  if (listed == cudaErrorInsufficientDriver)
    throw Refused("the driver is too old ({}); {}", driver, needed_driver());
  cuda_call(listed, "listing the devices");
  std::vector<GpuFacts> gpus;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp device{};
    cuda_call(cudaGetDeviceProperties(&device, index), "describing a device");
    if (device.major * 10 + device.minor >= 75) gpus.push_back(cuda_facts(index, device, driver));
  }
  if (gpus.empty() && count > 0)
    throw Unavailable("its GPUs are older than Turing; OpenCL can measure them");
  return gpus;
}

}  // namespace cubeprobe
