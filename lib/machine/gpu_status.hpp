// What a GPU's management library saw while it was measured. An empty field is not known.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace cubeprobe {

struct GpuLink {
  unsigned generation = 0;
  unsigned lanes = 0;
};

struct GpuErrorCount {
  std::uint64_t total = 0;  // Since the driver was loaded.
  std::uint64_t during = 0;
};

struct GpuStatus {
  std::optional<GpuLink> link;           // The best seen, since an idle GPU slows its link.
  std::optional<GpuLink> possible_link;  // The most that both ends allow.
  std::optional<double> clock_hz;        // The latest, as is the temperature.
  std::optional<double> most_clock_hz;
  std::optional<double> celsius;
  // Any of "power-cap", "thermal", "power-brake" and "hardware-slowdown".
  std::set<std::string> throttle_reasons;
  std::optional<GpuErrorCount> corrected_errors;
  std::optional<GpuErrorCount> uncorrected_errors;
  std::optional<unsigned> other_processes;  // The most at one time.
  std::optional<std::uint64_t> lifetime_uncorrected_errors;
  // A GPU takes bad memory out of use at its next reset, by remapping a row or retiring a page.
  std::optional<bool> repair_pending;
  std::optional<bool> repair_failed;
  bool lost = false;  // The driver knows of it, and can no longer reach it.
};

}  // namespace cubeprobe
