// What changes while the machine runs: error and throttle counts, and the temperature.
#include <set>

#include "lib/machine/read_platform.hpp"
#include "lib/machine/system_files.hpp"

namespace cubeprobe {
namespace {

// On Arm a sensor is named after its thermal zone, as in "cpu_thermal" or "soc_thermal".
bool is_sensor_of_cpu(const std::string& name) {
  const std::set<std::string> drivers{"coretemp", "k8temp",    "k10temp",
                                      "zenpower", "apm_xgene", "soc_thermal"};
  return drivers.contains(name) || mentions(name, "cpu");
}

// The thousandths of a degree that each package's sensors give, in one folder of hwmon.
std::vector<std::uint64_t> package_readings(const std::filesystem::path& chip) {
  std::map<std::string, std::uint64_t> by_label;
  for (const char* const sensor : {"temp1", "temp2"}) {
    if (const auto reading = number_in(chip / fmt::format("{}_input", sensor)))
      by_label[read_system_file(chip / fmt::format("{}_label", sensor))] = *reading;
  }
  // Where AMD's driver gives Tdie, its Tctl is raised by up to 27 degrees to drive the fans.
  if (by_label.contains("Tdie")) by_label.erase("Tctl");
  std::vector<std::uint64_t> readings;
  for (const auto& [label, reading] : by_label) readings.push_back(reading);
  return readings;
}

}  // namespace

EventCounts read_event_counts(const std::filesystem::path& root) {
  EventCounts counts;
  for (const auto& [index, controller] : numbered_in(root / "sys/devices/system/edac/mc", "mc")) {
    if (const auto count = number_in(controller / "ce_count"))
      counts.corrected_errors = counts.corrected_errors.value_or(0) + *count;
    if (const auto count = number_in(controller / "ue_count"))
      counts.uncorrected_errors = counts.uncorrected_errors.value_or(0) + *count;
  }
  // Every CPU of a core or package counts that one's events again, so they can't be added up.
  for (const auto& [id, cpu] : numbered_in(root / "sys/devices/system/cpu", "cpu")) {
    for (const char* const file : {"core_throttle_count", "package_throttle_count"}) {
      counts.thermal_throttles =
          std::max(counts.thermal_throttles, number_in(cpu / "thermal_throttle" / file));
    }
  }
  counts.corrupted_bytes =
      bytes_in_table(read_system_file(root / "proc/meminfo"), "HardwareCorrupted");
  return counts;
}

std::optional<double> read_cpu_temperature(const std::filesystem::path& root) {
  std::uint64_t hottest = 0;
  for (const auto& [index, chip] : numbered_in(root / "sys/class/hwmon", "hwmon")) {
    if (!is_sensor_of_cpu(read_system_file(chip / "name"))) continue;
    for (const std::uint64_t reading : package_readings(chip)) hottest = std::max(hottest, reading);
  }
  return hottest == 0 ? std::nullopt : std::optional(static_cast<double>(hottest) / 1000);
}

}  // namespace cubeprobe
