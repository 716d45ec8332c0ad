// A processor's name, from whatever the machine tells of it. Arm kernels give only numbers.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace cubeprobe {

// Whatever is unknown is empty.
struct CpuIdentity {
  std::string model;            // The processor's own name.
  std::string implementer;      // Arm's number for the designer, such as "0x41".
  std::set<std::string> parts;  // Arm's number for each design of core, such as "0xd4f".
  std::string product;          // The machine's maker and name.
};

// Fills the gaps in `identity` from the text of /proc/cpuinfo.
CpuIdentity with_cpuinfo(CpuIdentity identity, std::string_view cpuinfo);

// The model, or else the names of the cores, their numbers, or the name of the machine.
std::string cpu_name(const CpuIdentity& identity);
// The model, or else "Arm implementer 0x41 part 0xd4f", or else "unknown CPU".
std::string numeric_cpu_name(const CpuIdentity& identity);
// Whether `name` is a fallback that cpu_name or numeric_cpu_name made up for an unnamed processor.
bool is_stand_in_name(std::string_view name);

}  // namespace cubeprobe
