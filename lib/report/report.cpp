#include "lib/report/report.hpp"

#include <algorithm>

namespace cubeprobe {

const DeviceReport* find_device(const Report& report, std::string_view id) {
  const auto found = std::ranges::find(report.devices, id, &DeviceReport::id);
  return found == report.devices.end() ? nullptr : &*found;
}

const Report& newest(std::span<const Report> reports) {
  return *std::ranges::max_element(reports.rbegin(), reports.rend(), {}, &Report::created_at);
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
