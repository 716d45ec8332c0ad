#include "lib/analysis/gate/judge.hpp"

#include <algorithm>

#include "lib/analysis/gate/baseline.hpp"
#include "lib/analysis/gate/blame.hpp"
#include "lib/analysis/gate/host_drift.hpp"
#include "lib/analysis/gate/level.hpp"
#include "lib/analysis/gate/placements.hpp"
#include "lib/analysis/gate/statistics.hpp"
#include "lib/analysis/health/findings.hpp"

namespace cubeprobe::gate {
namespace {

// One result in the baseline's runs and in the candidate's.
struct Columns {
  const Observation& result;
  Column before;
  Column now;
};

// The result's own doubts, and the load near it in the runs that have it.
Doubts doubts_around(const Observation& result, const Column& own) {
  Doubts doubts = own.doubts();
  for (const Entry& entry : own.entries) {
    if (entry.seen != nullptr) doubts.add(entry.run->load_near(result));
  }
  return doubts;
}

// A failure or a loss is a regression, whatever the other runs measured.
std::optional<Reason> absence_in(const Columns& columns) {
  // Only a check's first run has the values of --metric, and the user may leave out a benchmark.
  const bool expected = columns.before.is_usually_measured() && !columns.result.id.is_users();
  std::optional<Reason> found;
  for (const Entry& entry : columns.now.entries) {
    const auto why = entry.seen == nullptr ? std::nullopt : entry.seen->no_figure;
    if (why && entry.absence(expected) == Absence::failed) return Failed{*why};
    if (entry.absence(expected) == Absence::lost) found = Lost{why};
  }
  return found;
}

std::optional<Reason> other_work_in(const Columns& columns) {
  if (const Entry* const other = columns.now.last(Standing::other_work))
    return OtherWork{columns.result, *other->seen, false};
  const Entry* const other = columns.before.last(Standing::other_work);
  if (other == nullptr || !columns.before.comparable_values().empty()) return std::nullopt;
  return OtherWork{columns.result, *other->seen};
}

// The candidate's runs that tried to measure the result, and gave no value that can be trusted.
std::vector<Entry> spoiled_runs(const Column& now) {
  std::vector<Entry> spoiled;
  std::ranges::copy_if(now.entries, std::back_inserter(spoiled), [](const Entry& entry) {
    return entry.standing == Standing::doubted || entry.absence(true) == Absence::obstructed;
  });
  return spoiled;
}

JudgedResult without_values(const Quantity& result, const Rules& rules, Reason reason) {
  return {{result, rules.threshold_of(result.id), rules.floor_of(result)}, std::move(reason)};
}

// The verdict is inconclusive, and still shows how the doubted values changed.
JudgedResult for_lack_of_trust(const Columns& columns, const Entry& spoiled,
                               const TestSetup& setup) {
  const auto& placement = spoiled.seen->placement;
  const bool is_placed = placement && columns.before.knows_placements();
  const RunValues baseline =
      trusted_runs(is_placed ? columns.before.in_placement(placement) : columns.before);
  const RunValues shown{
      (is_placed ? columns.now.in_placement(placement) : columns.now).comparable_values()};
  const Doubts of_baseline =
      columns.before.count(Standing::trusted) == 0 ? columns.before.doubts() : Doubts{};
  const auto& no_figure = spoiled.seen->no_figure;
  const WhyInconclusive why = no_figure ? WhyInconclusive(Obstructed{*no_figure})
                                        : Doubted{spoiled.doubts, *spoiled.seen, of_baseline};
  JudgedResult judged = shown.values.empty() ? without_values(columns.result, setup.rules, why)
                                             : judge_values(columns.result, baseline, shown, setup);
  judged.reason = why;
  judged.gain = false;
  judged.open = true;
  return judged;
}

// In a guest, these are only the runs of one placement.
std::size_t runs_behind(const JudgedResult& judged, const Column& now) {
  return judged.change ? judged.change->candidate_runs : now.count(Standing::trusted);
}

// Nothing if the result is left unjudged.
std::optional<JudgedResult> judge_result(const Columns& columns, const TestSetup& setup,
                                         const JudgeOptions& options) {
  const auto& [result, before, now] = columns;
  const Rules& rules = setup.rules;
  if (auto reason = absence_in(columns)) return without_values(result, rules, *std::move(reason));

  const RunValues trusted = trusted_runs(now);
  const std::vector<Entry> spoiled = spoiled_runs(now);
  if (trusted.values.empty() && spoiled.empty()) return std::nullopt;
  if (!before.has_figures() && !rules.floor_of(result)) {
    if (rules.learns && !trusted.values.empty()) return judge_values(result, {}, trusted, setup);
    if (rules.learns && now.has_figures()) return for_lack_of_trust(columns, spoiled.back(), setup);
    if (result.id.is_users()) return without_values(result, rules, NothingToJudgeBy{});
    return std::nullopt;
  }
  if (auto reason = other_work_in(columns))
    return without_values(result, rules, *std::move(reason));

  const bool is_mostly_spoiled = trusted.values.size() <= spoiled.size();
  if (trusted.values.empty() || (is_mostly_spoiled && !options.joins_baseline))
    return for_lack_of_trust(columns, spoiled.back(), setup);

  const std::optional<JudgedResult> compared = judge_like_with_like(result, before, now, setup);
  if (!compared) return std::nullopt;
  JudgedResult judged = *compared;
  judged.left_out = spoiled.size();
  constexpr std::size_t runs_to_confirm = 3;
  if (judged.verdict() == Verdict::regression) {
    const Doubts nearby = doubts_around(result, now);
    if (!options.joins_baseline && !nearby.empty() && runs_behind(judged, now) < runs_to_confirm) {
      judged.reason = Unconfirmed{nearby};
      judged.open = true;
    }
  } else if (before.has_figures() && before.count(Standing::trusted) == 0) {
    judged.reason = BaselineDoubted{before.doubts()};
  }
  return judged;
}

std::optional<UnjudgedResult::Why> why_unjudged(const Columns& columns) {
  using enum UnjudgedResult::Why;
  const auto& [result, before, now] = columns;
  if (now.count(Standing::missing) == now.entries.size())
    return result.id.is_users() ? std::optional(not_given) : std::nullopt;
  if (before.knows_placements() && now.knows_placements()) return other_placement;
  if (before.has_figures() || before.count(Standing::unmeasured) > 0) return std::nullopt;
  if (before.count(Standing::other_version) > 0) return other_version;
  return now.has_figures() && !before.entries.empty() ? std::optional(not_in_baseline)
                                                      : std::nullopt;
}

// The mean spread of the samples behind the trusted values.
double spread_in(const Column& column) {
  double sum = 0;
  for (const Entry& entry : column.entries) {
    if (entry.standing == Standing::trusted) sum += entry.seen->spread.value_or(0);
  }
  return sum / static_cast<double>(std::max<std::size_t>(column.count(Standing::trusted), 1));
}

HostDrift host_drift_in(std::span<const Columns> all, const TestSetup& setup) {
  std::vector<ComparedValues> compared;
  double spread_before = 0;
  double spread_now = 0;
  for (const auto& [result, before, now] : all) {
    if (!setup.hosts_drift || !is_rate_of_memory(result) || now.count(Standing::trusted) == 0)
      continue;
    const auto judged = judge_like_with_like(result, before, now, setup);
    if (!judged || !judged->change) continue;
    compared.push_back(*judged);
    spread_before += spread_in(before);
    spread_now += spread_in(now);
  }
  return {std::move(compared), spread_before > 0 ? spread_now / spread_before : 1};
}

bool is_beyond_noise(const JudgedResult& judged) {
  return std::get_if<BeyondThresholdAndNoise>(std::get_if<WhyRegression>(&judged.reason)) !=
         nullptr;
}

void judge_results(Judgement& judgement, const ObservationTable& before,
                   const ObservationTable& now, const Rules& rules, const JudgeOptions& options) {
  std::vector<Columns> all;
  std::vector<Column> of_baseline;
  for (const ResultId& id : ids_of_either(before, now)) {
    const Observation& result = now.latest(id) != nullptr ? *now.latest(id) : *before.latest(id);
    if (result.kind == ResultKind::sensor) continue;
    Columns& columns = all.emplace_back(Columns{result, before.column(result), now.column(result)});
    // Runs that join a baseline would make their lack of huge pages the usual thing.
    if (!options.joins_baseline) columns.now.require_huge_pages_of(columns.before);
    columns.before.require_huge_pages_of(columns.before);
    if (rules.learns) keep_latest_level(columns.before, result);
    of_baseline.push_back(columns.before);
  }
  TestSetup setup = test_setup(of_baseline, *now.runs().back(), rules, options.runs_left);
  const HostDrift drift = host_drift_in(all, setup);
  for (const Columns& columns : all) {
    if (setup.hosts_drift) setup.hosts_drift = drift.in_noises(columns.result);
    auto judged = judge_result(columns, setup, options);
    if (judged && is_beyond_noise(*judged) && drift.may_be_heavy_load(columns.result))
      judged->reason = HostMayBeLoaded{};
    if (judged && drift.is_worth_a_repeat()) judged->open = true;
    if (judged) judgement.results.push_back(*judged);
    const auto why = why_unjudged(columns);
    if (why && (!judged || why == UnjudgedResult::Why::other_version))
      judgement.unjudged.push_back({columns.result, *why});
  }
}

// A hosted runner's hardware is no concern of a job whose own benchmark has passed. A floor, a
// failure and a loss still count.
void treat_hardware_as_control(std::span<JudgedResult> results) {
  const auto is_users = [](const JudgedResult& judged) { return judged.id.is_users(); };
  const auto stands_in_the_way = [&](const JudgedResult& judged) {
    return is_users(judged) && judged.verdict() != Verdict::pass;
  };
  if (std::ranges::none_of(results, is_users) || std::ranges::any_of(results, stands_in_the_way))
    return;
  for (JudgedResult& judged : results) {
    if (is_users(judged) || judged.floor) continue;
    judged.open = false;
    if (judged.verdict() == Verdict::inconclusive || is_beyond_noise(judged))
      judged.reason = Passed{.as_control = true};
  }
}

// The mismatches of the baseline's run that is most like the candidate.
std::vector<Mismatch> fewest_mismatches(std::span<const Run> baseline, const Run& candidate) {
  const auto distance = [&](const Run& run) {
    return std::pair(!is_same_model(run, candidate), mismatches(run, candidate).size());
  };
  return mismatches(*std::ranges::min_element(baseline, {}, distance), candidate);
}

void add_new(std::vector<Shortfall>& known, std::span<const Shortfall> more) {
  for (const Shortfall& each : more) {
    if (std::ranges::count(known, each) == 0) known.push_back(each);
  }
}

// Sets each candidate's model, workload and hardware against those of the baseline's typical run.
void judge_machine(Judgement& judgement, const Run& typical, std::span<const Run> candidates) {
  Shortfalls found;
  for (const Run& candidate : candidates) {
    judgement.mismatches = mismatches(typical, candidate);
    judgement.candidates_differ = !judgement.mismatches.empty();
    if (judgement.candidates_differ) return;
    const auto [lost, withheld] = shortfalls(typical.hardware, candidate.hardware);
    add_new(found.lost, lost);
    add_new(found.withheld, withheld);
  }
  for (const FailedBackend& backend : newest(candidates).failed_backends) {
    if (!has_devices_of(typical.hardware, backend.name)) continue;
    if (backend.driver_problem) {
      judgement.driver_problem = backend;
      return;  // The GPUs that it hides are not lost.
    }
    judgement.failed_backends.push_back(backend);
  }
  judgement.shortfalls = found;
}

// Notes the baseline's runs that were not used, where that makes a pass mean less than it seems.
void note_unused_runs(Judgement& judgement, std::span<const Run> baseline, const Run& candidate) {
  for (const Run& run : baseline) {
    if (!is_same_model(run, candidate)) continue;
    if (!mismatches(run, candidate).empty()) {
      ++judgement.of_other_workloads;
    } else if (run.host == candidate.host && judgement.host_had_more.empty() &&
               judgement.shortfalls.empty()) {
      judgement.host_had_more = shortfalls(run.hardware, candidate.hardware).lost;
    }
  }
}

void explain(Judgement& judgement, const Runs& matching, std::span<const Run> candidates) {
  std::vector<Quantity> slow;
  for (const JudgedResult& judged : judgement.results) {
    if (judged.verdict() == Verdict::regression) slow.push_back(judged);
  }
  judgement.causes =
      likely_causes(newest(candidates), slow, !judgement.shortfalls.lost.empty(), matching);
  const auto is_named = [&](const Finding& finding) {
    return std::ranges::count(judgement.causes, finding.id, &Finding::id) > 0 ||
           std::ranges::count(judgement.other_faults, finding.id, &Finding::id) > 0;
  };
  if (judgement.fault && !is_named(*judgement.fault))
    judgement.causes.insert(judgement.causes.begin(), *judgement.fault);
  for (const Run& candidate : candidates) {
    for (const Finding& finding : candidate.findings) {
      if (finding.severity == Severity::fault && !is_named(finding))
        judgement.other_faults.push_back(finding);
    }
  }
  judgement.blame = blame_for(judgement.results);
}

}  // namespace

Judgement judge(std::span<const Report> baseline, std::span<const Report> candidates,
                const Rules& rules, JudgeOptions options) {
  std::vector<Report> renumbered;
  for (const Report& report : candidates) renumbered.push_back(numbered_as_in(baseline, report));
  const std::vector<Run> before = runs_of(baseline);
  const std::vector<Run> now = runs_of(renumbered);
  const Run& latest = newest<Run>(now);
  const Runs matching = matching_runs(before, latest);
  Judgement judgement{
      {latest.created_at, latest.host, before.size(), matching.size(), now.size(), rules.allowed}};
  judgement.assumed_noise = rules.assumed_noise;

  for (const Run& run : now) {
    if (!judgement.fault) judgement.fault = health::decisive_fault(run.findings, run.is_soak);
  }
  if (!matching.empty()) {
    judge_machine(judgement, typical_run(matching), now);
    Runs both = matching;
    both.push_back(&latest);
    judgement.differences = changes_in_last(differing_settings(both));
    note_unused_runs(judgement, before, latest);
  } else if (!before.empty()) {
    judgement.mismatches = fewest_mismatches(before, latest);
  }
  if (judgement.can_compare_values() && !options.machine_only) {
    judge_results(judgement, ObservationTable(matching), ObservationTable(addresses_of(now)), rules,
                  options);
    if (rules.learns) treat_hardware_as_control(judgement.results);
    judgement.idle_floors = idle_floors(rules, latest);
  }
  explain(judgement, matching, now);
  return judgement;
}

}  // namespace cubeprobe::gate
