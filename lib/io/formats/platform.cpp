#include "lib/io/formats/platform.hpp"

#include "lib/report/memory_bus.hpp"
#include "lib/report/usual.hpp"

namespace cubeprobe::formats {
namespace {

// A count of packages or nodes, which has the limit of their ids.
void small_count(const Archive& json, std::size_t& count) {
  auto small = static_cast<unsigned>(count);
  json.transfer(small);
  count = small;
}

void frequency_scaling_fields(const Archive& json, FrequencyScaling& scaling) {
  json.nullable("driver", scaling.driver);
  json.nullable("energy_preference", scaling.energy_preference);
  json.optional("limit_share", scaling.limit_share);
  json.optional("boost", scaling.boost);
}

void count_fields(const Archive& json, EventCounts& counts) {
  json.optional("corrected_errors", counts.corrected_errors);
  json.optional("uncorrected_errors", counts.uncorrected_errors);
  json.optional("thermal_throttles", counts.thermal_throttles);
  json.optional("corrupted_bytes", counts.corrupted_bytes);
}

void slot_fields(const Archive& json, MemorySlot& slot) {
  json.nullable("locator", slot.locator);
  json.nullable("bank", slot.bank);
  json.optional("bytes", slot.bytes);
  json.nullable("type", slot.type);
  json.nullable("rated_mts", slot.rated_mts);
  json.nullable("configured_mts", slot.configured_mts);
  json.nullable("data_bits", slot.data_bits);
  json.nullable("form_factor", slot.form_factor);
  json.nullable("part_number", slot.part_number);
}

void edac_fields(const Archive& json, EdacModule& module) {
  json.nullable("label", module.label);
  json.required("controller", module.controller);
  json.optional("channel", module.channel);
  json.optional("bytes", module.bytes);
  json.optional("errors", module.errors);
}

void link_mode_fields(const Archive& json, LinkMode& mode) {
  json.required("lanes", mode.lanes).expect(mode.lanes > 0, "at least 1");
  json.required("gigatransfers", mode.gigatransfers, positive);
}

void link_fields(const Archive& json, PcieLink& link) {
  json.required("address", link.address);
  json.required("kind", link.kind);
  json.required("current", link.current, link_mode_fields);
  json.required("possible", link.possible, link_mode_fields);
}

}  // namespace

void platform_fields(const Archive& json, Platform& platform) {
  json.nullable("vendor", platform.vendor);
  json.nullable("product", platform.product);
  json.optional("hypervisor", platform.hypervisor);
  json.nullable("packages", platform.packages, small_count);
  json.nullable("numa_nodes", platform.numa_nodes, small_count);
  json.nullable("memory_bytes", platform.memory);
  json.optional("memory_without_cpus_bytes", platform.memory_without_cpus);
  json.optional("set_aside_bytes", platform.set_aside);
  json.optional("uptime", platform.uptime);
  json.optional("frequency_scaling", platform.scaling, frequency_scaling_fields);
  json.optional("counts", platform.counts, count_fields);
  json.optional("counts_after", platform.counts_after, count_fields);
  json.optional("memory_slots", platform.slots, slot_fields);
  json.optional("memory_slots_cut", platform.slots_cut);
  json.optional("edac_modules", platform.edac_modules, edac_fields);
  json.optional("pcie_links", platform.links, link_fields);
}

void finding_fields(const Archive& json, Finding& finding) {
  json.required("id", finding.id);
  json.required("severity", finding.severity, OneOf{severity_names});
  json.required("message", finding.message);
  json.required("evidence", finding.evidence);
  json.optional("cost", finding.cost);
  json.required("advice", finding.advice);
}

Json platform_to_json(const Platform& platform) {
  return written(platform, platform_fields);
}

Json findings_to_json(const std::vector<Finding>& findings) {
  return written(findings, finding_fields);
}

Json usual_to_json(const DeviceReport& cpu) {
  const auto read = usual_read_of(cpu);
  if (!read) return nullptr;
  return {{"read",
           {{"low", read->low},
            {"median", read->median},
            {"high", read->high},
            {"machines", read->machines}}}};
}

Json memory_bus_to_json(const DeviceReport& cpu) {
  const MemoryBus bus = memory_bus_of(cpu);
  return {{"channels", or_null(bus.channels)},
          {"channels_filled", or_null(bus.channels_filled())},
          {"speed_mts", or_null(bus.speed_mts)},
          {"bus_rate", or_null(bus.rate())}};
}

}  // namespace cubeprobe::formats
