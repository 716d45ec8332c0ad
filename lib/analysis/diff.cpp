#include "lib/analysis/diff.hpp"

#include <set>

#include "lib/analysis/gate/hardware.hpp"
#include "lib/analysis/gate/history.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe {
namespace {

constexpr std::size_t most_named = 6;

std::map<std::string, std::string> settings_of(const Report& report) {
  std::map<std::string, std::string> found = gate::circumstances_of(report);
  found["host"] = report.host;
  found["method"] = std::to_string(report.method);
  for (const DeviceReport& device : report.devices) {
    found[device.id + " model"] = gate::model_of(device);
    found[device.id + " size"] = device_facts(device);
    if (device.gpu) continue;
    found["cpu caches"] = cache_facts(device.machine.topology.cpus, false) + "; " +
                          cache_facts(device.machine.topology.cpus, true);
    found["cpu SIMD"] = joined(device.simd_targets);
  }
  for (const auto& [key, value] : report.config)
    found["--" + key] = gate::option_text(report.config, key);
  if (report.config.contains("size")) {
    if (const auto* const bytes = std::get_if<std::uint64_t>(&report.config.at("size")))
      found["--size"] = format_size(*bytes);
  }
  for (const auto& [key, value] : report.labels) found["label " + key] = value;
  std::set<std::string> ids;
  for (const Finding& finding : health::findings_of(report)) ids.insert(finding.id);
  found["findings"] = ids.empty() ? "none" : joined(ids);
  return found;
}

std::vector<Setting> differing_settings(std::span<const Side> sides) {
  std::map<std::string, std::vector<std::string>> values;
  for (std::size_t at = 0; at < sides.size(); ++at) {
    for (const auto& [name, value] : settings_of(newest(sides[at].reports))) {
      const bool is_chosen = name.starts_with("--") || name.starts_with("label ");
      values.try_emplace(name, sides.size(), is_chosen ? "not set" : "unknown").first->second[at] =
          value;
    }
  }
  std::vector<Setting> settings;
  for (const auto& [name, each] : values) {
    if (std::ranges::count(each, each.front()) < std::ssize(each)) settings.push_back({name, each});
  }
  std::ranges::stable_partition(settings,
                                [](const Setting& each) { return !each.name.starts_with("--"); });
  return settings;
}

// The reports of the newest one's model, hardware and workload.
gate::Reports like_the_newest(const Side& side) {
  const Report& latest = newest(side.reports);
  gate::Reports alike;
  for (const Report& report : side.reports) {
    if (gate::mismatches(report, latest).empty() && gate::has_same_hardware(report, latest))
      alike.push_back(&report);
  }
  return alike;
}

// Collects the results that have each caveat, and words a note for each.
class Caveats {
 public:
  void add(const std::string& caveat, const std::string& id) {
    ids_[caveat].push_back(short_name(id));
  }
  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> all;
    for (const auto& [caveat, names] : ids_)
      all.push_back(fmt::format("{}: {}.", caveat, some_of(names, most_named)));
    return all;
  }

 private:
  std::map<std::string, std::vector<std::string>> ids_;
};

// One side's value of a result, unless it measures something other than `first` does.
std::optional<double> value_beside(const Result& first, std::span<const gate::Observation> runs,
                                   const std::string& letter, Caveats& caveats) {
  const Result& own = *runs.back().result;
  if (own.unit != first.unit || own.version != first.version) {
    caveats.add("Left out of " + letter + ", whose release measured them in another way", own.id);
    return std::nullopt;
  }
  if (own.footprint_bytes != first.footprint_bytes && !(own.exceeds_cache && first.exceeds_cache))
    caveats.add("Measured on another amount of data in " + letter, own.id);
  std::vector<double> values = gate::quiet_values(runs).values;
  if (values.empty()) {
    caveats.add("Disturbed by other work or misplaced pages in " + letter, own.id);
    values = gate::all_values(runs).values;
  }
  return stats::quantile(values, 0.5);
}

std::optional<SharedResult> shared_result(const std::string& id,
                                          std::span<const gate::History> histories,
                                          Caveats& caveats) {
  std::vector<std::size_t> holders;
  for (std::size_t at = 0; at < histories.size(); ++at) {
    if (!histories[at].measured(id).empty()) holders.push_back(at);
  }
  if (holders.size() == 1) caveats.add("Only in " + letter_of(holders.front()), id);
  if (holders.size() < 2) return std::nullopt;
  const Result& first = *histories[holders.front()].measured(id).back().result;
  SharedResult shared{id, first.unit, first.higher_is_better};
  shared.values.resize(histories.size());
  for (const std::size_t at : holders)
    shared.values[at] = value_beside(first, histories[at].measured(id), letter_of(at), caveats);
  const std::optional<double> base = shared.values.front();
  for (const std::optional<double>& value : shared.values)
    shared.ratios.push_back(value && base ? std::optional(*value / *base) : std::nullopt);
  if (std::ranges::count_if(shared.values, [](auto value) { return value.has_value(); }) < 2)
    return std::nullopt;
  return shared;
}

}  // namespace

std::string letter_of(std::size_t side) {
  return {static_cast<char>('A' + side)};
}

SideBySide side_by_side(std::vector<Side> sides) {
  SideBySide compared{.sides = std::move(sides)};
  std::vector<gate::History> histories;
  std::vector<std::string> ids;
  std::set<std::string> seen;
  for (const Side& side : compared.sides) {
    const gate::Reports alike = like_the_newest(side);
    if (side.reports.size() > 1) {
      compared.notes.push_back(fmt::format(
          "{} shows the medians of {}{}.", letter_of(histories.size()),
          counted(alike.size(), "report"),
          alike.size() < side.reports.size() ? ", leaving out those of other machines or workloads"
                                             : ""));
    }
    for (const std::string& id : histories.emplace_back(alike).ids()) {
      if (seen.insert(id).second) ids.push_back(id);
    }
  }
  Caveats caveats;
  for (const std::string& id : ids) {
    if (auto shared = shared_result(id, histories, caveats))
      compared.results.push_back(*std::move(shared));
  }
  std::ranges::stable_sort(compared.results, {}, [](const SharedResult& result) {
    return result.ratios[1].value_or(std::numeric_limits<double>::max());
  });
  std::ranges::move(caveats.notes(), std::back_inserter(compared.notes));
  compared.settings = differing_settings(compared.sides);
  return compared;
}

}  // namespace cubeprobe
