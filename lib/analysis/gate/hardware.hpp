// How the machine of one report differs from that of another.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/analysis/gate/comparison.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::gate {

// The resources of a device that a fault or a misconfiguration could reduce.
struct DeviceHardware {
  std::string id;
  std::string name;
  Bytes memory = 0;
  std::size_t usable_cpus = 0;
  std::size_t installed_cpus = 0;
  std::size_t workers = 0;     // As many as the CPU quota allows.
  std::size_t numa_nodes = 0;  // Excludes nodes of GPU memory; 0 if unknown.
  std::size_t multiprocessors = 0;
  std::vector<std::string> simd_features;
  std::string pci_address;
};
using Inventory = std::vector<DeviceHardware>;

Inventory inventory_of(const Report& report);

// What `now` lacks of what `before` had, each named: "1 usable CPU, was 2".
std::vector<std::string> lost_hardware(const Inventory& before, const Inventory& now,
                                       std::string_view was = "was");
inline std::vector<std::string> lost_hardware(const Report& before, const Report& now) {
  return lost_hardware(inventory_of(before), inventory_of(now));
}
inline bool has_same_hardware(const Report& one, const Report& other) {
  return lost_hardware(one, other).empty() && lost_hardware(other, one).empty();
}

// Gives each GPU, and its results, the id that the card at its PCI address has in the baseline.
Report numbered_as_in(std::span<const Report> baseline, Report report);

bool has_devices_of(const Report& report, std::string_view backend);
// Why the driver keeps `now` from GPUs that `before` had, which are then not lost. Else empty.
std::string driver_problem(const Report& before, const Report& now);

// A baseline may mix sizes of one model. Returns the indices of the `sizes` with the candidate's
// hardware; failing that, of those with less; failing that, of those with more. One or two
// reports among many larger ones are taken for a broken machine, and match nothing.
std::vector<std::size_t> nearest_in_size(std::span<const Inventory> sizes,
                                         const Inventory& candidate);

// Firmware, settings and limits, by name.
std::map<std::string, std::string> circumstances_of(const Report& report);
// The candidate's firmware, settings and limits that match none of the baseline's reports.
std::vector<Difference> differences(std::span<const Report* const> baseline,
                                    const Report& candidate);

}  // namespace cubeprobe::gate
