#include "lib/machine/conditions.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include <unistd.h>

#include "lib/base/files.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

namespace fs = std::filesystem;

// Keeps only the SIMD flags, since the others come and go with kernels and mitigations.
std::vector<std::string> simd_features(std::string_view processor) {
  constexpr std::array families{"sse",  "ssse",  "avx", "fma", "f16c", "amx",
                                "fphp", "asimd", "sve", "sme", "bf16", "i8mm"};
  const std::string flags =
      table_value(processor, "flags").value_or(table_value(processor, "Features").value_or(""));
  std::vector<std::string> features = split(flags, ' ');
  std::erase_if(features, [&](const std::string& flag) {
    // "smep" is an x86 protection, and no part of Arm's matrix extension.
    return flag == "smep" ||
           std::ranges::none_of(families, [&](const char* name) { return flag.starts_with(name); });
  });
  std::ranges::sort(features);
  return features;
}

std::string signature(std::string_view processor) {
  std::vector<std::string> parts;
  // "model" is followed by a tab, so that it doesn't match "model name".
  for (const char* key : {"vendor_id", "cpu family", "model\t", "stepping", "CPU implementer",
                          "CPU part", "CPU revision"}) {
    if (const auto value = table_value(processor, key)) parts.push_back(*value);
  }
  return joined(parts, "-");
}

std::string governors(std::span<const Cpu> cpus, const fs::path& root) {
  std::set<std::string> names;
  for (const Cpu& cpu : cpus) {
    names.insert(read_system_file(
        root / fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", cpu.id)));
  }
  names.erase("");
  return joined(names, ",");
}

std::string power_source(const fs::path& root) {
  std::string source;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(root / "sys/class/power_supply", absent)) {
    const fs::path& supply = entry.path();
    // Skip the batteries of peripherals, such as a mouse.
    if (read_system_file(supply / "scope") == "Device") continue;
    if (read_system_file(supply / "type") == "Battery") {
      source = "battery";
    } else if (to_number(read_system_file(supply / "online")).value_or(0) > 0) {
      return "mains";
    }
  }
  return source;
}

// "always [madvise] never" gives "madvise".
std::string selected(const std::string& choices) {
  return split(split(choices, '[').back(), ']').front();
}

}  // namespace

Conditions read_conditions(std::span<const Cpu> cpus, const fs::path& root) {
  const std::string cpuinfo = read_system_file(root / "proc/cpuinfo");
  const std::string processor = cpuinfo.substr(0, cpuinfo.find("\n\n"));
  double load = 0;
  const bool has_load =
      static_cast<bool>(std::istringstream(read_system_file(root / "proc/loadavg")) >> load);
  return {.kernel = read_system_file(root / "proc/sys/kernel/osrelease"),
          .firmware = read_system_file(root / "sys/class/dmi/id/bios_version"),
          .microcode = table_value(processor, "microcode").value_or(""),
          .cpu_signature = signature(processor),
          .simd_features = simd_features(processor),
          .governor = governors(cpus, root),
          .power_source = power_source(root),
          .transparent_huge_pages =
              selected(read_system_file(root / "sys/kernel/mm/transparent_hugepage/enabled")),
          .page_bytes = static_cast<Bytes>(sysconf(_SC_PAGESIZE)),
          .load_average = has_load ? std::optional(load) : std::nullopt};
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace cubeprobe
