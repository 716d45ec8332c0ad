// The memory's channels and speed, and so the most that it can carry.
#pragma once

#include "lib/machine/slot_labels.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe {

// The counts are of all packages together.
struct MemoryBus {
  std::optional<std::size_t> channels;
  std::optional<std::vector<FilledChannel>> filled;
  std::optional<unsigned> speed_mts;
  std::string type;                 // Such as "DDR5". Empty if the firmware names none.
  std::vector<MemorySlot> modules;  // The slots that hold DRAM.
  // How much of their memory the kernel lacks, if that is more than it reserves.
  Bytes missing = 0;
  std::vector<MemorySlot> slots_of_empty_channels;  // One of each, where the labels name them.
  // There are more modules than these: udev has cut its list, or the firmware lists only some.
  bool has_unlisted_modules = false;
  // Set if the channels were then counted by the kernel's memory, with this much on each. `filled`
  // is unknown if that gave no whole number.
  Bytes inferred_channel_bytes = 0;

  [[nodiscard]] std::optional<std::size_t> channels_filled() const;
  [[nodiscard]] std::optional<double> rate() const;  // In B/s.
  // "12xDDR5-4800", as --memory-spec takes it.
  [[nodiscard]] std::string name() const;
};

MemoryBus memory_bus_of(const DeviceReport& cpu);

// The bus rate of the packages that the usable CPUs are in. Nothing if it is unknown, or if a
// memory policy sends the pages elsewhere.
std::optional<double> usable_bus_rate(const DeviceReport& cpu, const MemoryBus& bus);

}  // namespace cubeprobe
