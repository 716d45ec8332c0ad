#include "lib/machine/cpu_name.hpp"

#include <map>
#include <vector>

#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

constexpr std::string_view unknown_cpu = "unknown CPU";
constexpr std::string_view arm_numbers = "Arm implementer";

// Empty unless every core is known. The numbers are those of Linux's asm/cputype.h.
std::string arm_core_names(const CpuIdentity& identity) {
  const std::map<std::string_view, std::string_view> known{
      {"0x41 0xd03", "Arm Cortex-A53"},   {"0x41 0xd05", "Arm Cortex-A55"},
      {"0x41 0xd08", "Arm Cortex-A72"},   {"0x41 0xd0b", "Arm Cortex-A76"},
      {"0x41 0xd0c", "Arm Neoverse N1"},  {"0x41 0xd40", "Arm Neoverse V1"},
      {"0x41 0xd42", "Arm Cortex-A78AE"}, {"0x41 0xd49", "Arm Neoverse N2"},
      {"0x41 0xd4f", "Arm Neoverse V2"},  {"0x41 0xd83", "Arm Neoverse V3AE"},
      {"0x41 0xd84", "Arm Neoverse V3"},  {"0x41 0xd85", "Arm Cortex-X925"},
      {"0x41 0xd87", "Arm Cortex-A725"},  {"0x41 0xd8e", "Arm Neoverse N3"},
      {"0x43 0x0af", "Cavium ThunderX2"}, {"0x46 0x001", "Fujitsu A64FX"},
      {"0x48 0xd01", "HiSilicon TSV110"}, {"0x6d 0xd49", "Microsoft Azure Cobalt 100"},
      {"0xc0 0xac3", "AmpereOne"},        {"0xc0 0xac4", "AmpereOne AC04"}};
  std::vector<std::string_view> names;
  for (const std::string& part : identity.parts) {
    const auto found = known.find(identity.implementer + " " + part);
    if (found == known.end()) return "";
    names.push_back(found->second);
  }
  return joined(names, " + ");
}

}  // namespace

CpuIdentity with_cpuinfo(CpuIdentity identity, std::string_view cpuinfo) {
  if (identity.model.empty()) identity.model = table_value(cpuinfo, "model name").value_or("");
  if (identity.implementer.empty()) {
    identity.implementer = table_value(cpuinfo, "CPU implementer").value_or("");
  }
  for (const std::string& line : split(cpuinfo, '\n')) {
    if (const auto part = table_value(line, "CPU part")) identity.parts.insert(*part);
  }
  return identity;
}

std::string cpu_name(const CpuIdentity& identity) {
  if (!identity.model.empty()) return identity.model;
  if (std::string names = arm_core_names(identity); !names.empty()) return names;
  if (!identity.implementer.empty() || identity.product.empty()) return numeric_cpu_name(identity);
  return "CPU of " + identity.product;
}

std::string numeric_cpu_name(const CpuIdentity& identity) {
  if (!identity.model.empty()) return identity.model;
  if (identity.implementer.empty()) return std::string(unknown_cpu);
  return fmt::format("{} {}{}{}", arm_numbers, identity.implementer,
                     identity.parts.empty() ? "" : " part ", joined(identity.parts, " + "));
}

bool is_stand_in_name(std::string_view name) {
  return name == unknown_cpu || name.starts_with(arm_numbers) || name.starts_with("CPU of ");
}

}  // namespace cubeprobe
