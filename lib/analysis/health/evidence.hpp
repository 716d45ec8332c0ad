// What the checks share: which measurements may be held against the hardware, and some wording.
#pragma once

#include <algorithm>

#include "lib/report/trust.hpp"

namespace cubeprobe::health {

// The CPU's figures on this subject, if it has them and they have no doubt. Otherwise null.
inline const Figures* trusted_figures(const Report& report, Subject subject) {
  const auto result = std::ranges::find_if(report.results, [&](const Result& each) {
    return each.description.subject == subject && each.id.is_of_cpu();
  });
  return result == report.results.end() ? nullptr : Trust(report).figures_of(*result);
}

inline std::string card_name(const DeviceReport& device) {
  const bool placed = device.gpu && !device.gpu->pci_address.empty();
  return placed ? fmt::format("{} at {}", device.id, device.gpu->pci_address) : device.id;
}

// For a narrow PCIe link that is like those of its twins.
inline constexpr const char* advice_for_a_link_by_design =
    "Many machines are wired like this. Check the card only if the manual gives its slot more.";

// Reports of format 1 don't say, and so are neither.
inline bool is_bare_metal(const DeviceReport& cpu) {
  return cpu.platform && !cpu.platform->hypervisor;
}

}  // namespace cubeprobe::health
