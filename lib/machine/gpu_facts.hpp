// What a driver says of a GPU. Reports keep it.
#pragma once

#include "lib/machine/shape.hpp"

namespace cubeprobe {

// The units in a GPU cube, if the device allows so many. Larger cubes would leave a unit too few
// registers for the widest reductions.
inline constexpr std::uint32_t gpu_cube_units = 256;

struct GpuFacts {
  std::string name;
  std::string vendor;
  std::string driver;
  bool is_cpu = false;  // An OpenCL device that is really the host.
  bool shares_host_memory = false;
  bool has_f64 = false;
  std::uint32_t multiprocessors = 1;
  Bytes memory = 0;
  Bytes largest_buffer = 0;
  Bytes cache_bytes = 0;           // The last-level cache, as the driver reports it.
  std::optional<double> bus_rate;  // Peak B/s, from the memory's clock and bus width.
  DeviceProperties properties;
  std::string pci_address;  // Such as "0000:41:00.0". Like the UUID, it is empty if not known.
  std::string uuid;

  [[nodiscard]] const std::string& id() const { return properties.id; }
};

// "cuda" for "cuda:0".
inline std::string backend_of(const std::string& device) {
  return device.substr(0, device.find(':'));
}

}  // namespace cubeprobe
