// What hardware a run had, and what it lacks of another's.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/report/report.hpp"

namespace cubeprobe {

// The resources of a device that a fault or a misconfiguration could reduce.
struct DeviceHardware {
  std::string id;
  std::string name;
  std::string signature;  // A CPU's family, model and stepping.
  Bytes memory = 0;
  std::size_t installed_cpus = 0;  // Those that are online.
  std::size_t usable_cpus = 0;     // Those of them in the process's mask.
  std::size_t workers = 0;         // As many of those as the CPU quota allows.
  std::size_t numa_nodes = 0;      // Excludes nodes of GPU memory; 0 if unknown.
  std::size_t multiprocessors = 0;
  std::vector<std::string> simd_features;
  std::string pci_address;

  [[nodiscard]] std::string model() const {
    return signature.empty() ? name : name + " (" + signature + ")";
  }
};
using Inventory = std::vector<DeviceHardware>;

Inventory inventory_of(const Report& report);
bool has_devices_of(const Inventory& inventory, std::string_view backend);

enum class Resource {
  device,
  installed_cpus,
  usable_cpus,
  quota_cpus,
  numa_nodes,
  simd_features,
  multiprocessors,
  memory,
};

// One resource of which a machine has less than another.
struct Shortfall {
  Resource resource = Resource::device;
  std::string device;
  std::uint64_t has = 0;
  std::uint64_t had = 0;
  std::vector<std::string>
      names;  // The missing features, or the missing device's name and address.

  bool operator==(const Shortfall&) const = default;
};

struct Shortfalls {
  std::vector<Shortfall> lost;
  // What is still there, but a mask, a cpuset or a quota keeps from the process. That is no fault,
  // though figures from a part of a machine can't be set against those of the whole.
  std::vector<Shortfall> withheld;

  [[nodiscard]] bool empty() const { return lost.empty() && withheld.empty(); }
};

// What `now` lacks of what `before` had.
Shortfalls shortfalls(const Inventory& before, const Inventory& now);
inline bool is_same_size(const Inventory& one, const Inventory& other) {
  return shortfalls(one, other).empty() && shortfalls(other, one).empty();
}

// Gives each GPU, and its results, the id that the card at its PCI address has in the baseline.
Report numbered_as_in(std::span<const Report> baseline, Report report);

}  // namespace cubeprobe
