// What explains a number besides the topology: firmware, kernel settings, power. Linux only.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

// A field is empty where the kernel doesn't say, as in most guests.
struct Conditions {
  std::string kernel;
  std::string firmware;
  std::string microcode;
  // Family, model and stepping, or implementer and part. Clouds give many models one name.
  std::string cpu_signature;
  std::vector<std::string> simd_features;  // Sorted, in the kernel's spelling.
  std::string governor;                    // The usable CPUs' governors, joined by commas.
  std::string power_source;                // "mains" or "battery".
  std::string transparent_huge_pages;      // "always", "madvise" or "never".
  Bytes page_bytes = 0;
  std::optional<double> load_average;
};

// `root` holds proc/ and sys/.
Conditions read_conditions(std::span<const Cpu> cpus, const std::filesystem::path& root = "/");
std::string host_name();

}  // namespace cubeprobe
