// Reads what Linux tells any user about the hardware. `root` holds proc/, sys/ and run/.
#pragma once

#include <filesystem>

#include "lib/machine/platform.hpp"

namespace cubeprobe {

Platform read_platform(const std::filesystem::path& root = "/");

struct SlotList {
  std::vector<MemorySlot> slots;
  bool is_cut = false;
};

// The parts of a Platform, each from one source.
SlotList read_memory_slots(const std::filesystem::path& root);
std::vector<EdacModule> read_edac_modules(const std::filesystem::path& root);
std::vector<PcieLink> read_pcie_links(const std::filesystem::path& root);
// The memory that the firmware has given to AMD's integrated graphics.
Bytes read_graphics_memory(const std::filesystem::path& root);
EventCounts read_event_counts(const std::filesystem::path& root = "/");

// The temperature of the hottest CPU package in °C, if a sensor gives one.
std::optional<double> read_cpu_temperature(const std::filesystem::path& root = "/");

}  // namespace cubeprobe
