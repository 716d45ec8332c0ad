#include "lib/analysis/gate/baseline.hpp"

#include <algorithm>
#include <map>

namespace cubeprobe::gate {

Runs matching_runs(std::span<const Run> baseline, const Run& candidate) {
  const Runs comparable = comparable_runs(addresses_of(baseline), candidate);
  const Runs nearest = nearest_in_size(comparable, candidate);
  // Other hosts of a smaller size are no excuse for one that used to have more.
  const auto is_own = [&](const Run* run) { return run->host == candidate.host; };
  const auto had_more = [&](const Run* run) {
    return !shortfalls(run->hardware, candidate.hardware).lost.empty();
  };
  Runs own;
  std::ranges::copy_if(comparable, std::back_inserter(own), is_own);
  const bool has_shrunk =
      !own.empty() && std::ranges::none_of(nearest, is_own) && std::ranges::all_of(own, had_more);
  return has_shrunk ? own : nearest;
}

const Report* usual_of_model(std::span<const Report> reports, const Report& candidate) {
  const Run here = run_of(candidate);
  const std::vector<Run> runs = runs_of(reports);
  std::map<std::string, Runs> by_workload;
  for (const Run& run : runs) {
    if (is_same_model(run, here)) by_workload[kind_of(run).workload].push_back(&run);
  }
  const Report* usual = nullptr;
  std::tuple<bool, std::size_t, std::string> best;
  for (const auto& [workload, alike] : by_workload) {
    for (const Run* const run : alike) {
      const std::tuple rank(run->memory_policy == here.memory_policy, alike.size(),
                            run->created_at);
      if (rank >= best) std::tie(usual, best) = std::pair(run->report, rank);
    }
  }
  return usual;
}

const Run& typical_run(const Runs& runs) {
  using Configuration = std::tuple<ResultId, std::size_t, std::string>;
  const auto configurations = [](const Run& run) {
    std::vector<Configuration> found;
    for (std::size_t at = 0; at < run.results.size(); ++at) {
      const Figures* const figures = run.report->results[at].figures();
      if (figures != nullptr && run.results[at].doubts.empty())
        found.emplace_back(run.results[at].id, figures->fastest.workers, figures->fastest.variant);
    }
    return found;
  };
  std::map<Configuration, std::size_t> votes;
  std::map<ResultId, unsigned> latest;
  for (const Run* const run : runs) {
    for (const Configuration& each : configurations(*run)) ++votes[each];
    for (const Observation& seen : run->results)
      latest[seen.id] = std::max(latest[seen.id], seen.version);
  }
  return *std::ranges::max(runs, {}, [&](const Run* run) {
    const bool current = std::ranges::all_of(
        run->results, [&](const Observation& seen) { return seen.version == latest.at(seen.id); });
    std::size_t score = 0;
    for (const Configuration& each : configurations(*run)) score += votes.at(each);
    return std::tuple(current, score, run->created_at);
  });
}

BaselineSummary summary_of(std::span<const Report> baseline, const Report& candidate,
                           const Rules& rules, std::size_t check_runs) {
  const std::vector<Run> runs = runs_of(baseline);
  const Run latest = run_of(candidate);
  const ObservationTable table(matching_runs(runs, latest));
  std::vector<const Observation*> results;
  std::vector<Column> columns;
  for (const ResultId& id : table.ids()) {
    results.push_back(latest.find(id) != nullptr ? latest.find(id) : table.latest(id));
    Column& column = columns.emplace_back(table.column(*results.back()));
    column.require_huge_pages_of(column);
  }
  const TestSetup setup = test_setup(columns, latest, rules, check_runs);
  BaselineSummary summary{baseline.size(), table.runs().size(), check_runs};
  for (std::size_t at = 0; at < columns.size(); ++at) {
    if (const RunValues trusted = trusted_runs(columns[at].by_placement().front());
        !trusted.values.empty()) {
      summary.results.push_back(sensitivity_of(*results[at], trusted, setup));
    } else if (!columns[at].doubts().empty()) {
      summary.doubted.push_back(*results[at]);
      summary.doubts.add(columns[at].doubts());
    }
  }
  return summary;
}

}  // namespace cubeprobe::gate
