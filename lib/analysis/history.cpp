#include "lib/analysis/history.hpp"

#include <algorithm>
#include <map>

#include "lib/analysis/observations/matching.hpp"
#include "lib/base/stats/noise.hpp"
#include "lib/base/stats/steps.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe {
namespace {

// Noise can place a step this many runs from its cause.
constexpr std::size_t step_uncertainty = 2;

NamedValues recorded_settings(const Run& run) {
  NamedValues settings = run.settings;
  for (const auto& [key, value] : run.labels) settings["label " + key] = value;
  for (const DeviceReport& device : run.report->devices) settings[device.id] = device_facts(device);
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
std::vector<SettingChange> changes_near(const Runs& runs, std::size_t at) {
  std::vector<SettingChange> changes;
  for (const std::size_t run : runs_near(at, runs.size())) {
    const NamedValues before = recorded_settings(*runs[run - 1]);
    const NamedValues after = recorded_settings(*runs[run]);
    for (SettingChange& change : changes_in_last(differing_settings(std::array{&before, &after}))) {
      if (std::ranges::count(changes, change.what, &SettingChange::what) == 0)
        changes.push_back(std::move(change));
    }
  }
  // A label may well change with every run, so a changed setting says more.
  std::ranges::stable_partition(
      changes, [](const SettingChange& change) { return !change.what.starts_with("label "); });
  return changes;
}

// Results that drift at the same time are one change.
void add_gradual(std::vector<HistoryStep>& found, const HistoryStep& drift) {
  const auto known = std::ranges::find_if(found, [&](const HistoryStep& other) {
    return other.first_run->created_at < drift.last_run->created_at &&
           drift.first_run->created_at < other.last_run->created_at &&
           other.results.back().id != drift.results.front().id;
  });
  if (known == found.end()) {
    found.push_back(drift);
    return;
  }
  known->results.push_back(drift.results.front());
  known->first_run = std::ranges::min(known->first_run, drift.first_run, {}, &Report::created_at);
  known->last_run = std::ranges::max(known->last_run, drift.last_run, {}, &Report::created_at);
}

// A change of one result. Its `first` and `last` are rows of the table.
struct RowStep : stats::Step {
  bool has_lasted = true;
  bool on_one_worker = false;
  std::size_t row_before = 0;  // In a placement with few runs, the change may be as early as this.
  std::size_t row_after = 0;   // Noise may have put it too early by this much.
};

std::vector<RowStep> steps_of_series(const Column& column, double least) {
  std::vector<std::size_t> rows;  // Of the trusted values.
  for (std::size_t row = 0; row < column.entries.size(); ++row) {
    if (column.entries[row].standing == Standing::trusted) rows.push_back(row);
  }
  std::vector<RowStep> found;
  const auto add = [&](const stats::Step& step, bool has_lasted) {
    RowStep& added = found.emplace_back(RowStep{step, has_lasted});
    added.first = rows[step.first];
    added.last = rows[step.last];
    added.row_before = rows[step.first - std::min(step.first, step_uncertainty + 1)];
    added.row_after = rows[std::min(step.last + step_uncertainty, rows.size() - 1)];
  };
  if (const auto step = stats::latest_short_level(column.trusted_values(), least))
    add(*step, false);
  for (const stats::Step& step : stats::find_steps(column.trusted_values(), least)) add(step, true);
  return found;
}

// Each of a guest's placements is a series of its own, and one worker's values make another that
// spans them all. A change that several series show counts once.
std::vector<RowStep> steps_of(const Column& column, double least) {
  std::vector<RowStep> found;
  std::vector<Column> all = column.by_placement();
  const std::size_t placements = all.size();
  if (placements > 1) all.push_back(column.on_one_worker());
  for (std::size_t at = 0; at < all.size(); ++at) {
    std::vector<RowStep> own = steps_of_series(all[at], least);
    for (RowStep& step : own) step.on_one_worker = at == placements;
    std::erase_if(own, [&](const RowStep& step) {
      return std::ranges::any_of(found, [&](const RowStep& known) {
        return (known.after > known.before) == (step.after > step.before) &&
               known.row_before <= step.row_after && step.row_before <= known.row_after;
      });
    });
    std::ranges::copy(own, std::back_inserter(found));
  }
  return found;
}

void add_steps(std::vector<HistoryStep>& steps, Runs runs, const std::string& host,
               const gate::Rules& rules) {
  std::ranges::stable_sort(runs, {}, &Run::created_at);
  const ObservationTable table(runs);
  std::map<std::size_t, std::vector<ResultStep>> by_run;
  std::map<std::size_t, std::vector<ResultStep>> too_recent_by_run;
  std::vector<HistoryStep> gradual;
  for (const ResultId& id : table.ids()) {
    const Observation& result = *table.latest(id);
    const double least = stats::to_difference(rules.threshold_of(id), result.higher_is_better);
    for (const RowStep& step : steps_of(table.column(result), least)) {
      const std::size_t at = step.first;
      ResultStep change{result, step.before, step.after};
      if (step.on_one_worker) change.name += " on one worker";
      if (!step.has_lasted) {
        too_recent_by_run[at].push_back(change);
        continue;
      }
      if (step.is_gradual()) {
        add_gradual(gradual, {runs[at]->report, runs[step.last]->report, host, {change}});
        continue;
      }
      // Results that step within a run or two of each other have one cause.
      const std::vector<std::size_t> near = runs_near(at, runs.size());
      const auto known = std::ranges::find_if(near, [&](auto run) { return by_run.contains(run); });
      by_run[known == near.end() ? at : *known].push_back(change);
    }
  }
  for (auto& [at, results] : by_run)
    steps.push_back({runs[at]->report, nullptr, host, std::move(results), changes_near(runs, at)});
  for (auto& [at, results] : too_recent_by_run)
    steps.push_back({runs[at]->report, nullptr, host, std::move(results), {}, false});
  std::ranges::move(gradual, std::back_inserter(steps));
}

}  // namespace

std::vector<HistoryStep> steps_in(std::span<const Report> reports, const gate::Rules& rules) {
  constexpr std::size_t fewest_runs = 2 * stats::shortest_level;
  if (reports.size() < fewest_runs) return {};
  const std::vector<Run> all = runs_of(reports);
  std::map<RunKind, std::map<std::string, Runs>> by_kind_and_host;
  for (const Run& run : all) by_kind_and_host[kind_of(run)][run.host].push_back(&run);
  std::vector<HistoryStep> steps;
  for (const auto& [kind, by_host] : by_kind_and_host) {
    Runs of_passing_hosts;  // Such as hosted runners, each of which runs one job.
    for (const auto& [host, runs] : by_host) {
      if (runs.size() >= fewest_runs) {
        add_steps(steps, runs, host, rules);
      } else {
        std::ranges::copy(runs, std::back_inserter(of_passing_hosts));
      }
    }
    // A fleet's nodes, swept within a day, are no history.
    const auto [first, last] = std::ranges::minmax_element(of_passing_hosts, {}, &Run::created_at);
    if (of_passing_hosts.size() >= fewest_runs &&
        parse_timestamp((*last)->created_at) - parse_timestamp((*first)->created_at) > 24L * 3600) {
      add_steps(steps, of_passing_hosts, "", rules);
    }
  }
  std::ranges::stable_sort(steps, {},
                           [](const HistoryStep& step) { return step.first_run->created_at; });
  return steps;
}

}  // namespace cubeprobe
