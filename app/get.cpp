#include "app/commands.hpp"
#include "app/config/values.hpp"
#include "app/console.hpp"
#include "app/lookup.hpp"
#include "lib/base/json.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"
#include "probes/compute/peaks.hpp"
#include "probes/engine/probe.hpp"
#include "probes/support/result_ids.hpp"

namespace cubeprobe::app {
namespace {

// The cached ids that `name` is, or ends, or is the probe of.
std::vector<ResultId> ids_named(const Calibration& calibration, const std::string& name) {
  std::vector<ResultId> ids;
  for (const auto& [id, entry] : calibration) {
    if (("/" + id.text()).ends_with("/" + name) || id.probe == name) ids.push_back(id);
  }
  return ids;
}

std::string some_names(std::span<const ResultId> ids) {
  std::vector<std::string> names;
  for (const ResultId& id : ids) names.push_back(id.probe + "/" + id.name);
  return some_of(names, 8);
}

// The probe that would measure a result of this name, if the name says so.
std::optional<std::string> probe_for(const std::string& name) {
  for (const std::string& part : split(name, '/')) {
    if (std::ranges::count(probes::all_probes(), part, &probes::Probe::name) > 0) return part;
  }
  const auto has_the_name = [&](ElementType type) { return name_of(type) == name; };
  if (std::ranges::any_of(probes::compute::computed_types, has_the_name)) return "compute";
  return std::nullopt;
}

Answer answer_for_result(const Lookup& lookup, const Query& query) {
  std::string name = query.access;
  if (name == "latency") {
    const ResultId huge = probes::latency_id("huge");
    name = (lookup.calibration().contains(huge) ? huge : probes::latency_id("small")).text();
  }
  const std::vector<ResultId> ids = ids_named(lookup.calibration(), name);
  if (ids.size() > 1) throw UsageError("{:?} could be any of {}", query.access, some_names(ids));
  const auto probe = probe_for(name);
  if (const auto meant = near_miss(name, std::vector<std::string>{"threads", "cpus"});
      meant && ids.empty())
    throw UsageError("unknown name {:?}; did you mean {:?}?", name, *meant);
  if (ids.empty() && !probe) parse_workload(name);  // It throws, and says what is known.
  std::vector<std::string> of_probe;
  for (const auto& [id, entry] : lookup.calibration()) {
    if (id.probe == probe) of_probe.push_back(id.text());
  }
  if (ids.empty() && !of_probe.empty()) {
    throw Unavailable(
        "{} is not cached. The sweep may have skipped it; of that probe, the cache has {}",
        query.access, some_of(of_probe, 8));
  }
  const std::string options = "--probe " + probe.value_or("all");
  if (ids.empty()) lookup.refuse(query.access, options);
  const ResultId& id = ids.front();
  const CacheEntry& entry = lookup.require(id, options);
  const Machine& machine = lookup.device().machine;
  return query.tuned && !query.fastest
             ? answer_with(id, entry, "saturating", entry.saturating, machine)
             : answer_with(id, entry, "fastest", entry.fastest, machine);
}

void print_tuned(const Lookup& lookup, const std::string& name, Field field, bool as_json) {
  if (!lookup.programs().contains(name))
    throw Unavailable("{:?} was never tuned here; `cubeprobe cache show` lists what was", name);
  const Advice advice = advise(lookup.device().machine, lookup.programs().at(name).setting);
  if (as_json) {
    print(dump_json({{"name", name},
                     {"workers", advice.workers},
                     {"cpus", advice.cpus},
                     {"interleave", advice.interleave},
                     {"huge_pages", advice.huge_pages}}));
  } else {
    print(
        (field == Field::cpus ? format_number_list(advice.cpus) : std::to_string(advice.workers)) +
        "\n");
  }
}

}  // namespace

ExitCode get_command(const Settings& settings) {
  Query query = settings.query;
  const bool is_for_program = !query.access_is_given || query.access == "threads" ||
                              query.access == "workers" || query.access == "cpus";
  if (is_for_program && query.access_is_given) {
    const Field field = query.access == "cpus" ? Field::cpus : Field::workers;
    if (query.field.value_or(field) != field)
      throw UsageError("`get {}` takes no other --field; name an access, as in `get read`",
                       query.access);
    query.field = field;
    query.access = settings.request.accesses.front();
  }
  const Lookup lookup(settings);
  if (const auto& name = settings.command.name) {
    if (!is_for_program || query.field == Field::value)
      throw UsageError("--name goes only with `get threads` and `get cpus`");
    print_tuned(lookup, *name, query.field.value_or(Field::workers), settings.json);
    return ExitCode::ok;
  }
  if (lookup.device().gpu && query.field == Field::cpus)
    throw UsageError("a GPU has no --field cpus");
  const bool of_workload = std::ranges::count(workload_names(), query.access) > 0;
  const auto& [id, entry, configuration, point, advice] =
      of_workload ? answer(lookup, query) : answer_for_result(lookup, query);
  if (settings.json) {
    print(dump_json({{"id", id.text()},
                     {"configuration", configuration},
                     {"workers", advice.workers},
                     {"cpus", advice.cpus},
                     {"bind", advice.bind},
                     {"variant", point.variant},
                     {"value", point.value},
                     {"unit", entry.unit},
                     {"provisional", entry.provisional},
                     {"measured_at", entry.measured_at}}));
    return ExitCode::ok;
  }
  // A rate is a whole number, which a shell can compare.
  const std::array fields{
      std::to_string(advice.workers), format_number_list(advice.cpus),
      entry.unit == "s" ? fmt::format("{:.4g}", point.value) : fmt::format("{:.0f}", point.value)};
  const Field field = query.field.value_or(of_workload ? Field::workers : Field::value);
  print(fields.at(static_cast<std::size_t>(field)) + "\n");
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
