#include "lib/analysis/gate/steps.hpp"

#include "lib/analysis/gate/hardware.hpp"
#include "lib/analysis/gate/history.hpp"
#include "lib/base/stats/noise.hpp"
#include "lib/base/stats/steps.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::gate {
namespace {

// Noise can place a step this many runs from its cause.
constexpr std::size_t step_uncertainty = 2;

std::map<std::string, std::string> recorded_settings(const Report& report) {
  std::map<std::string, std::string> settings = circumstances_of(report);
  for (const auto& [key, value] : report.labels) settings["label " + key] = value;
  for (const DeviceReport& device : report.devices) settings[device.id] = device_facts(device);
  return settings;
}

// The runs that could be the first of a step found at `at`, the likeliest first.
std::vector<std::size_t> runs_near(std::size_t at, std::size_t count) {
  std::vector<std::size_t> near{at};
  for (std::size_t distance = 1; distance <= step_uncertainty; ++distance) {
    if (at + distance < count) near.push_back(at + distance);
    if (at > distance) near.push_back(at - distance);
  }
  return near;
}

// Each setting's change that is nearest to the step. For a label that changes with every run, such
// as a commit, that is the change at the step itself.
std::vector<Difference> changes_near(const Reports& runs, std::size_t at) {
  std::vector<Difference> changes;
  for (const std::size_t run : runs_near(at, runs.size())) {
    const auto before = recorded_settings(*runs[run - 1]);
    for (const auto& [what, value] : recorded_settings(*runs[run])) {
      const auto was = before.find(what);
      if (was != before.end() && was->second != value &&
          std::ranges::count(changes, what, &Difference::what) == 0) {
        changes.push_back({what, was->second, value});
      }
    }
  }
  // A label may well change with every run, so a changed setting says more.
  std::ranges::stable_partition(
      changes, [](const Difference& change) { return !change.what.starts_with("label "); });
  return changes;
}

void add_steps(std::vector<HistoryStep>& steps, Reports runs, const std::string& host,
               const Rules& rules) {
  std::ranges::stable_sort(runs, {}, &Report::created_at);
  const History history(runs, latest_versions({runs.back()}));
  std::map<std::size_t, std::vector<ResultStep>> by_run;
  for (const std::string& id : history.ids()) {
    std::vector<Observation> quiet;
    std::ranges::copy_if(history.of(id), std::back_inserter(quiet), is_quiet);
    if (quiet.empty()) continue;
    const Result& result = *quiet.back().result;
    const double least = stats::to_difference(rules.threshold_of(result), result.higher_is_better);
    for (const auto& [first, before, after] : stats::find_steps(all_values(quiet).values, least)) {
      const auto at =
          static_cast<std::size_t>(std::ranges::find(runs, quiet[first].report) - runs.begin());
      // Results that step within a run or two of each other have one cause.
      const std::vector<std::size_t> near = runs_near(at, runs.size());
      const auto known = std::ranges::find_if(near, [&](auto run) { return by_run.contains(run); });
      by_run[known == near.end() ? at : *known].push_back({id, result.unit, before, after});
    }
  }
  for (auto& [at, results] : by_run)
    steps.push_back({runs[at], host, std::move(results), changes_near(runs, at)});
}

}  // namespace

std::string HistoryStep::changes_text() const {
  std::vector<std::string> parts;
  for (const auto& [what, was, is] : changes)
    parts.push_back(fmt::format("{} from {} to {}", what, was, is));
  return parts.empty() ? "no recorded setting or label" : joined(parts, "; ");
}

std::string HistoryStep::text() const {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> parts;
  for (const auto& [id, unit, before, after] : results) {
    parts.push_back(fmt::format("{} {} ({} to {})", short_name(id),
                                format_change(after / before - 1), format_rate(before, unit),
                                format_rate(after, unit)));
  }
  return fmt::format("{}{}: {}. Changed then: {}.", first_run->created_at,
                     host.empty() ? "" : " on " + host, some_of(parts, most_named), changes_text());
}

std::vector<HistoryStep> steps_in(std::span<const Report> reports, const Rules& rules) {
  constexpr std::size_t fewest_runs = 2 * stats::shortest_level;
  std::map<std::string, std::map<std::string, Reports>> by_kind_and_host;
  for (const Report& report : reports) {
    const std::string kind = fmt::format("{} {} {}", model_of(report.devices.front()),
                                         report.method, workload_of(report));
    by_kind_and_host[kind][report.host].push_back(&report);
  }
  std::vector<HistoryStep> steps;
  for (const auto& [kind, by_host] : by_kind_and_host) {
    Reports of_passing_hosts;  // Such as hosted runners, each of which runs one job.
    for (const auto& [host, runs] : by_host) {
      if (runs.size() >= fewest_runs) {
        add_steps(steps, runs, host, rules);
      } else {
        std::ranges::copy(runs, std::back_inserter(of_passing_hosts));
      }
    }
    // A fleet's nodes, swept within a day, are no history.
    const auto [first, last] =
        std::ranges::minmax_element(of_passing_hosts, {}, &Report::created_at);
    if (of_passing_hosts.size() >= fewest_runs &&
        parse_timestamp((*last)->created_at) - parse_timestamp((*first)->created_at) > 24L * 3600) {
      add_steps(steps, of_passing_hosts, "", rules);
    }
  }
  std::ranges::stable_sort(steps, {},
                           [](const HistoryStep& step) { return step.first_run->created_at; });
  return steps;
}

}  // namespace cubeprobe::gate
