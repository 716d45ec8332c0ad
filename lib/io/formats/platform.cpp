#include "lib/io/formats/platform.hpp"

#include "lib/report/memory_bus.hpp"

namespace cubeprobe::formats {
namespace {

template <typename Number>
Json nonzero(Number number) {
  return number == 0 ? Json() : Json(number);
}

EventCounts read_counts(const JsonField& saved) {
  return {saved["corrected_errors"].maybe(&JsonField::count),
          saved["uncorrected_errors"].maybe(&JsonField::count),
          saved["thermal_throttles"].maybe(&JsonField::count)};
}

Json counts_to_json(const EventCounts& counts) {
  return {{"corrected_errors", or_null(counts.corrected_errors)},
          {"uncorrected_errors", or_null(counts.uncorrected_errors)},
          {"thermal_throttles", or_null(counts.thermal_throttles)}};
}

LinkMode read_link_mode(const JsonField& saved) {
  if (saved["lanes"].id() == 0) saved["lanes"].reject("at least 1");
  return {saved["lanes"].id(), saved["gigatransfers"].positive()};
}

Json link_mode_to_json(const LinkMode& mode) {
  return {{"lanes", mode.lanes}, {"gigatransfers", mode.gigatransfers}};
}

}  // namespace

Platform read_platform(const JsonField& saved) {
  const JsonField scaling = saved["frequency_scaling"];
  const auto small = [](const JsonField& field) { return field.maybe(&JsonField::id).value_or(0); };
  Platform platform{
      .vendor = saved["vendor"].text_or_empty(),
      .product = saved["product"].text_or_empty(),
      .hypervisor = saved["hypervisor"].maybe(&JsonField::text),
      .packages = small(saved["packages"]),
      .numa_nodes = small(saved["numa_nodes"]),
      .memory = saved["memory_bytes"].count_or_zero(),
      .scaling = {scaling["driver"].text_or_empty(), scaling["energy_preference"].text_or_empty(),
                  scaling["limit_share"].maybe(&JsonField::number),
                  scaling["boost"].maybe(&JsonField::flag)},
      .counts = read_counts(saved["counts"])};
  if (saved["counts_after"].given()) platform.counts_after = read_counts(saved["counts_after"]);
  for (const JsonField& slot : saved["memory_slots"].items()) {
    platform.slots.push_back({slot["locator"].text_or_empty(), slot["bank"].text_or_empty(),
                              slot["bytes"].count_or_zero(), slot["type"].text_or_empty(),
                              small(slot["rated_mts"]), small(slot["configured_mts"]),
                              small(slot["data_bits"])});
  }
  for (const JsonField& module : saved["edac_modules"].items()) {
    platform.edac_modules.push_back({module["label"].text_or_empty(), module["controller"].id(),
                                     module["channel"].maybe(&JsonField::id),
                                     module["bytes"].count_or_zero(),
                                     module["errors"].count_or_zero()});
  }
  for (const JsonField& link : saved["pcie_links"].items()) {
    platform.links.push_back({link["address"].text(), link["kind"].text(),
                              read_link_mode(link["current"]), read_link_mode(link["possible"])});
  }
  return platform;
}

Json platform_to_json(const Platform& platform) {
  const FrequencyScaling& scaling = platform.scaling;
  Json json{
      {"vendor", or_null(platform.vendor)},
      {"product", or_null(platform.product)},
      {"hypervisor", or_null(platform.hypervisor)},
      {"packages", nonzero(platform.packages)},
      {"numa_nodes", nonzero(platform.numa_nodes)},
      {"memory_bytes", nonzero(platform.memory)},
      {"frequency_scaling",
       {{"driver", or_null(scaling.driver)},
        {"energy_preference", or_null(scaling.energy_preference)},
        {"limit_share", or_null(scaling.limit_share)},
        {"boost", or_null(scaling.boost)}}},
      {"counts", counts_to_json(platform.counts)},
      {"counts_after", platform.counts_after ? counts_to_json(*platform.counts_after) : Json()},
      {"memory_slots", Json::array()},
      {"edac_modules", Json::array()},
      {"pcie_links", Json::array()}};
  for (const MemorySlot& slot : platform.slots) {
    json["memory_slots"].push_back({{"locator", or_null(slot.locator)},
                                    {"bank", or_null(slot.bank)},
                                    {"bytes", slot.bytes},
                                    {"type", or_null(slot.type)},
                                    {"rated_mts", nonzero(slot.rated_mts)},
                                    {"configured_mts", nonzero(slot.configured_mts)},
                                    {"data_bits", nonzero(slot.data_bits)}});
  }
  for (const EdacModule& module : platform.edac_modules) {
    json["edac_modules"].push_back({{"label", or_null(module.label)},
                                    {"controller", module.controller},
                                    {"channel", or_null(module.channel)},
                                    {"bytes", module.bytes},
                                    {"errors", module.errors}});
  }
  for (const PcieLink& link : platform.links) {
    json["pcie_links"].push_back({{"address", link.address},
                                  {"kind", link.kind},
                                  {"current", link_mode_to_json(link.current)},
                                  {"possible", link_mode_to_json(link.possible)}});
  }
  return json;
}

Json memory_bus_to_json(const DeviceReport& cpu) {
  const MemoryBus bus = memory_bus_of(cpu);
  return {{"channels", or_null(bus.channels)},
          {"channels_filled", or_null(bus.channels_filled())},
          {"speed_mts", or_null(bus.speed_mts)},
          {"bus_rate", or_null(bus.rate())}};
}

std::vector<Finding> read_findings(const JsonField& saved) {
  std::vector<Finding> findings;
  for (const JsonField& each : saved.items()) {
    findings.push_back({each["id"].text(), each["severity"].one_of<Severity>(severity_names),
                        each["message"].text(), each["evidence"].text(),
                        each["cost"].text_or_empty(), each["advice"].text()});
  }
  return findings;
}

Json findings_to_json(std::span<const Finding> findings) {
  Json json = Json::array();
  for (const Finding& finding : findings) {
    json.push_back({{"id", finding.id},
                    {"severity", name_of(finding.severity)},
                    {"message", finding.message},
                    {"evidence", finding.evidence},
                    {"cost", finding.cost},
                    {"advice", finding.advice}});
  }
  return json;
}

}  // namespace cubeprobe::formats
