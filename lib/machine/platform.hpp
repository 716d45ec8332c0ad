// What the system says of its hardware, as plain data. An empty or zero field is unknown, and
// nothing here identifies one machine: serial numbers and asset tags are never read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

// A memory slot, as the firmware's SMBIOS table describes it.
struct MemorySlot {
  std::string locator;  // The slot's label on the board, such as "CPU0_DIMM_A1".
  std::string bank;
  Bytes bytes = 0;   // 0 if the slot is empty.
  std::string type;  // "DDR4", "HBM2", "Non-volatile", ...
  unsigned rated_mts = 0;
  unsigned configured_mts = 0;
  unsigned data_bits = 0;
  std::string form_factor;  // "DIMM", "SODIMM", "Row Of Chips", ...
  std::string part_number;
};

// A module, or one rank of it, as the kernel's EDAC driver sees it.
struct EdacModule {
  std::string label;
  unsigned controller = 0;
  std::optional<unsigned> channel;  // Set only where the driver counts whole channels of DRAM.
  Bytes bytes = 0;
  std::uint64_t errors = 0;  // Corrected and uncorrected.
};

// Totals since the machine started.
struct EventCounts {
  std::optional<std::uint64_t> corrected_errors;
  std::optional<std::uint64_t> uncorrected_errors;
  std::optional<std::uint64_t> thermal_throttles;  // Of the core or package that has had the most.
  std::optional<Bytes> corrupted_bytes;            // In pages that the kernel has taken out of use.
};

struct FrequencyScaling {
  std::string driver;
  std::string energy_preference;  // Such as "balance_performance".
  // The lowest limit that any CPU has been given, as a share of what its driver offers.
  std::optional<double> limit_share;
  std::optional<bool> boost;
};

struct LinkMode {
  unsigned lanes = 0;
  double gigatransfers = 0;  // Per second.
};

struct PcieLink {
  std::string address;  // Of the device below the link, such as "0000:41:00.0".
  std::string kind;     // "GPU", "network", "storage", "bridge" or "other".
  LinkMode current;
  LinkMode possible;  // The most that both ends allow.
};

struct Platform {
  std::string vendor;
  std::string product;
  std::optional<std::string> hypervisor;  // Set in a guest, to "unknown" if it has no name.
  // The whole machine's counts, whatever part of it this process may use.
  std::size_t packages = 0;
  std::size_t numa_nodes = 0;     // Those that have CPUs.
  Bytes memory = 0;               // What the kernel has in all its NUMA nodes.
  Bytes memory_without_cpus = 0;  // The part of that in nodes such as those of CXL or of a GPU.
  Bytes set_aside = 0;            // What integrated graphics and SGX have, and the kernel has not.
  std::vector<MemorySlot> slots;
  bool slots_cut = false;  // udev had no room for the whole list, so there may be more slots.
  std::vector<EdacModule> edac_modules;
  FrequencyScaling scaling;
  std::vector<PcieLink> links;
  EventCounts counts;                       // Before anything was measured.
  std::optional<EventCounts> counts_after;  // After the measurements.
  std::optional<Seconds> uptime;            // When `counts` were read.

  // The memory of the CPUs' own modules that is accounted for.
  [[nodiscard]] Bytes dram_in_use() const {
    return memory > memory_without_cpus ? memory - memory_without_cpus + set_aside : 0;
  }
};

}  // namespace cubeprobe
