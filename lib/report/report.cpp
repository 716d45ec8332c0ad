#include "lib/report/report.hpp"

#include <algorithm>
#include <sstream>

namespace cubeprobe {

const DeviceReport* find_device(const Report& report, std::string_view id) {
  const auto found = std::ranges::find(report.devices, id, &DeviceReport::id);
  return found == report.devices.end() ? nullptr : &*found;
}

std::vector<const Result*> on_twin_devices(const Report& report, const Result& result) {
  const DeviceReport* const own = find_device(report, result.id.device);
  if (own == nullptr || !own->gpu) return {&result};
  std::vector<const Result*> twins;
  for (const DeviceReport& device : report.devices) {
    const auto twin = std::ranges::find(report.results, result.id.on(device.id), &Result::id);
    if (device.fingerprint == own->fingerprint && twin != report.results.end())
      twins.push_back(&*twin);
  }
  return twins;
}

std::optional<Seconds> unfinished_length(const Report& report) {
  if (!is_soak(report)) return std::nullopt;
  const auto* const asked = std::get_if<std::string>(&report.config.at("duration"));
  double seconds = 0;
  if (asked != nullptr) std::istringstream(*asked) >> seconds;
  return report.duration().count() < seconds ? std::optional(Seconds(seconds)) : std::nullopt;
}

std::vector<HostPlacement> placements_in(const Report& report) {
  PlacementGroups groups;
  for (const Result& result : report.results) {
    if (result.figures() == nullptr) continue;
    if (const auto& placement = result.figures()->host_placement) groups.add(*placement);
  }
  return groups.commonest_first();
}

ExitCode exit_code_of(const Report& report) {
  const auto is_wrong = [](const Result& result) { return result.has_cause(Cause::wrong_result); };
  if (std::ranges::any_of(report.results, is_wrong)) return ExitCode::hardware_fault;
  return std::ranges::count(report.results, Status::failed, &Result::status) > 0
             ? ExitCode::unavailable
             : ExitCode::ok;
}

std::vector<const Report*> newest_by_host(std::span<const Report> reports) {
  std::map<std::string_view, const Report*> hosts;
  for (const Report& report : reports) {
    const Report*& newest = hosts[report.host];
    if (newest == nullptr || newest->created_at <= report.created_at) newest = &report;
  }
  std::vector<const Report*> found;
  for (const auto& [host, report] : hosts) found.push_back(report);
  return found;
}

}  // namespace cubeprobe
