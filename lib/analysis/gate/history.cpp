#include "lib/analysis/gate/history.hpp"

#include <algorithm>
#include <cmath>

#include "lib/analysis/gate/pages.hpp"
#include "lib/base/stats/robust.hpp"
#include "lib/base/timestamp.hpp"

namespace cubeprobe::gate {
namespace {

// A sitting is a run, and the others of its host in the next ten minutes.
struct RunTime {
  std::time_t end = 0;
  Seconds length{};
};

std::size_t count_sittings(std::vector<RunTime> runs) {
  constexpr std::time_t longest_sitting = 600;
  std::ranges::sort(runs, {}, &RunTime::end);
  std::size_t count = 0;
  for (auto first = runs.begin(); first != runs.end();) {
    const auto end = std::ranges::upper_bound(first, runs.end(), first->end + longest_sitting, {},
                                              &RunTime::end);
    Seconds later_runs{};
    for (const RunTime& run : std::span(first + 1, end)) later_runs += run.length;
    // Runs that ended in one second, and don't fit in it, are of different machines with one name.
    const bool overlap = first->end == (end - 1)->end && later_runs >= Seconds(1);
    count += overlap ? static_cast<std::size_t>(end - first) : 1;
    first = end;
  }
  return count;
}

}  // namespace

History::History(const Reports& reports, ResultVersions wanted) {
  wanted.merge(latest_versions(reports));
  for (const Report* const report : reports) {
    for (const Result& result : report->results) {
      if (result.version != wanted.at(result.id)) {
        ++other_versions_[result.id];
        continue;
      }
      std::vector<Observation>& so_far = observations_[result.id];
      if (so_far.empty()) ids_.push_back(result.id);
      so_far.push_back({report, &result});
    }
  }
}

std::span<const Observation> History::of(const std::string& id) const {
  const auto found = observations_.find(id);
  return found == observations_.end() ? std::span<const Observation>() : found->second;
}

std::vector<Observation> History::measured(const std::string& id) const {
  std::vector<Observation> found;
  std::ranges::copy_if(of(id), std::back_inserter(found),
                       [](const Observation& each) { return each.result->figures.has_value(); });
  return found;
}

std::size_t History::other_versions(const std::string& id) const {
  return other_versions_.contains(id) ? other_versions_.at(id) : 0;
}

TestSetup History::setup(const Rules& rules, std::size_t runs_left) const {
  TestSetup setup{rules, 0, runs_left};
  double variances = 0;
  for (const std::string& id : ids_) {
    const std::vector<double> values = quiet_values(of(id)).values;
    if (values.empty()) continue;
    ++setup.results;
    variances +=
        std::pow(stats::pooled_noise(stats::usual_runs(values), {.count = 1}).deviation, 2);
  }
  if (setup.results > 1)
    setup.typical_noise = std::sqrt(variances / static_cast<double>(setup.results));
  return setup;
}

bool is_quiet(const Observation& run) {
  const auto& figures = run.result->figures;
  return figures && !figures->busy && !page_shares_of(*run.report, *run.result).misplaced();
}

RunValues all_values(std::span<const Observation> observations) {
  std::vector<double> values;
  std::map<std::string_view, std::vector<RunTime>> times_by_host;
  for (const auto& [report, result] : observations) {
    const std::optional<Figures>& figures = result->figures;
    if (!figures) continue;
    values.push_back(figures->fastest.value);
    times_by_host[report->host].push_back(
        {parse_timestamp(report->created_at), report->measure_time});
  }
  std::size_t sittings = 0;
  for (auto& [host, times] : times_by_host) sittings += count_sittings(std::move(times));
  return {values, sittings};
}

RunValues quiet_values(std::span<const Observation> observations) {
  std::vector<Observation> quiet;
  std::ranges::copy_if(observations, std::back_inserter(quiet), is_quiet);
  return all_values(quiet);
}

bool was_busy_on_its_cores(const Result& result) {
  if (!result.figures || !result.figures->busy) return false;
  const std::optional<Load>& load = result.figures->load;
  return !load || load->through != Interference::memory;
}

std::vector<Sensitivity> sensitivities(const Reports& baseline, const Rules& rules,
                                       std::size_t runs, const ResultVersions& versions) {
  const History history(baseline, versions);
  const TestSetup setup = history.setup(rules, runs);
  std::vector<Sensitivity> found;
  for (const std::string& id : history.ids()) {
    const RunValues values = quiet_values(history.of(id));
    if (!values.values.empty())
      found.push_back(sensitivity_of(*history.of(id).front().result, values, setup));
  }
  return found;
}

}  // namespace cubeprobe::gate
