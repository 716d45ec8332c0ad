#include <algorithm>

#include <fmt/format.h>

#include "lib/runtime/devices/opencl/loader.hpp"
#include "lib/runtime/devices/opencl/opencl.hpp"

namespace cubeprobe {
namespace {

template <typename T>
std::vector<T> device_values(cl_device_id device, cl_device_info what) {
  return opencl_info<T>(OPENCL(clGetDeviceInfo), device, what);
}

// Planes need a shuffle, and a size that is known beforehand, which only extensions give. OpenCL
// promises nothing of a sub-group that ends while others reach a sub-group function.
std::optional<Planes> opencl_planes(cl_device_id device) {
  constexpr cl_device_info intel_sizes = 0x4108;  // CL_DEVICE_SUB_GROUP_SIZES_INTEL
  constexpr cl_device_info amd_size = 0x4043;     // CL_DEVICE_WAVEFRONT_WIDTH_AMD
  if (!has_extension(device, "cl_khr_subgroup_shuffle")) return std::nullopt;
  if (has_extension(device, "cl_intel_required_subgroup_size")) {
    const auto sizes = device_values<std::size_t>(device, intel_sizes);
    for (const std::uint32_t size : {32U, 16U, 8U}) {
      if (std::ranges::count(sizes, size) > 0) return Planes{size, size, false};
    }
  }
  if (!has_extension(device, "cl_amd_device_attribute_query")) return std::nullopt;
  const cl_uint size = device_values<cl_uint>(device, amd_size).front();
  return size == 0 ? std::nullopt : std::optional(Planes{size, size, false});
}

// Empty unless Khronos's or AMD's extension gives it.
std::string opencl_pci_address(cl_device_id device) {
  const auto text = [](unsigned domain, unsigned bus, unsigned slot, unsigned function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
  };
  if (has_extension(device, "cl_khr_pci_bus_info")) {
    const auto parts = device_values<cl_uint>(device, 0x410F);  // CL_DEVICE_PCI_BUS_INFO_KHR
    return text(parts.at(0), parts.at(1), parts.at(2), parts.at(3));
  }
  if (has_extension(device, "cl_amd_device_attribute_query")) {
    const auto bytes = device_values<cl_uchar>(device, 0x4037);  // CL_DEVICE_TOPOLOGY_AMD
    if (bytes.size() > 23 && bytes[0] == 1) return text(0, bytes[21], bytes[22], bytes[23]);
  }
  return "";
}

// Corrects what each vendor's driver says of its GPUs.
GpuFacts with_vendor_quirks(GpuFacts gpu, cl_device_id device) {
  // Intel's FPGA emulator calls itself an accelerator, and runs on the host.
  if (gpu.name.find("FPGA Emulation") != std::string::npos) gpu.is_cpu = true;
  if (gpu.is_cpu) return gpu;
  gpu.pci_address = opencl_pci_address(device);
  if (has_extension(device, "cl_khr_device_uuid")) {
    const auto bytes = device_values<std::byte>(device, 0x106A);  // CL_DEVICE_UUID_KHR
    if (bytes.size() > 16) gpu.uuid = uuid_text(std::span(bytes).first<16>());
  }
  const bool of_amd = has_extension(device, "cl_amd_device_attribute_query");
  // AMD's name is that of the instruction set, such as gfx90a, which several models share.
  if (const std::string board = of_amd ? device_text(device, 0x4038) : ""; !board.empty())
    gpu.name = fmt::format("{} ({})", board, gpu.name);  // CL_DEVICE_BOARD_NAME_AMD
  // AMD gives one compute unit's L1 as the cache, and NVIDIA the sum of its multiprocessors' L1.
  if (of_amd || gpu.vendor.starts_with("NVIDIA")) gpu.cache_bytes = 0;
  return gpu;
}

GpuFacts opencl_facts(cl_device_id device, std::size_t index) {
  const auto number = [&](cl_device_info what) {
    return device_values<cl_ulong>(device, what).front();
  };
  const auto limited = [](std::size_t units) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(units, gpu_cube_units));
  };
  const std::uint32_t units = std::bit_floor(
      limited(device_values<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE).front()));
  const auto sides = device_values<std::size_t>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const cl_uint multiprocessors =
      device_values<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS).front();
  return {.name = device_text(device, CL_DEVICE_NAME),
          .vendor = device_text(device, CL_DEVICE_VENDOR),
          .driver = fmt::format("{}, {}", device_text(device, CL_DRIVER_VERSION),
                                device_text(device, CL_DEVICE_VERSION)),
          .is_cpu = (number(CL_DEVICE_TYPE) & cl_ulong{CL_DEVICE_TYPE_CPU}) != 0,
          .shares_host_memory =
              device_values<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY).front() == CL_TRUE,
          .has_f64 = has_extension(device, "cl_khr_fp64"),
          .multiprocessors = multiprocessors,
          .memory = number(CL_DEVICE_GLOBAL_MEM_SIZE),
          .largest_buffer = number(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .cache_bytes = number(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
          .properties = {
              .id = fmt::format("opencl:{}", index),
              .usual_cube_units = units,
              .max_cube_units = units,
              .max_cube_size = {limited(sides.at(0)), limited(sides.at(1)), limited(sides.at(2))},
              // Some drivers count the units along a dimension in 32 bits.
              .max_cube_count = {INT32_MAX / gpu_cube_units, 65535, 65535},
              // NVIDIA's driver keeps a few bytes of local memory for a kernel's arguments.
              .max_shared_bytes = number(CL_DEVICE_LOCAL_MEM_SIZE) / 8 * 7,
              .planes = opencl_planes(device),
              .vector_bytes = 16,
              .busy_units = std::uint64_t{multiprocessors} * 8 * units}};
}

}  // namespace

std::vector<GpuFacts> list_opencl_gpus() {
  std::vector<GpuFacts> gpus;
  for (cl_device_id device : opencl_devices())
    gpus.push_back(with_vendor_quirks(opencl_facts(device, gpus.size()), device));
  return gpus;
}

}  // namespace cubeprobe
