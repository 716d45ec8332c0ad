#include "lib/analysis/gate/judge.hpp"

#include <algorithm>
#include <cmath>

#include "lib/analysis/gate/blame.hpp"
#include "lib/analysis/gate/causes.hpp"
#include "lib/analysis/gate/hardware.hpp"
#include "lib/analysis/gate/history.hpp"
#include "lib/analysis/gate/pages.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/stats/noise.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::gate {
namespace {

using Observations = std::span<const Observation>;

constexpr const char* diff_hint =
    "To see the figures side by side, with no verdict, run `cubeprobe diff BASELINE REPORT`.";

// The mismatches of the baseline report that is most like the candidate.
std::vector<std::string> fewest_mismatches(std::span<const Report> baseline,
                                           const Report& candidate) {
  const auto distance = [&](const Report& report) {
    return std::pair(machine_mismatches(report, candidate).size(),
                     mismatches(report, candidate).size());
  };
  return mismatches(*std::ranges::min_element(baseline, {}, distance), candidate);
}

// Whether two runs did comparable work. Footprints beyond the caches may differ if the arrays were
// sized differently: other CPUs of a model can have more cache, or measure another amount.
bool same_work(const Observation& one, const Observation& other) {
  using Sizing = std::pair<std::string, std::optional<Bytes>>;
  const auto sizing = [](const Observation& each) {
    const DeviceReport* const device = find_device(*each.report, device_of(each.result->id));
    return device == nullptr ? Sizing() : Sizing(device->fingerprint, device->assumed_cache_bytes);
  };
  return one.result->unit == other.result->unit &&
         one.result->higher_is_better == other.result->higher_is_better &&
         (one.result->footprint_bytes == other.result->footprint_bytes ||
          (one.result->exceeds_cache && other.result->exceeds_cache &&
           sizing(one) != sizing(other)));
}

std::string work_of(const Observation& run) {
  if (run.result->footprint_bytes == 0) return "in " + run.result->unit;
  return fmt::format("in {} on {}, {} being better", run.result->unit,
                     format_size(run.result->footprint_bytes),
                     run.result->higher_is_better ? "higher" : "lower");
}

// Why a result that has no figures in some run is a regression, or nothing if it isn't.
std::optional<std::string> absence(Observations before, Observations now, std::size_t runs) {
  const auto status_of = [](const Observation& each) { return each.result->status; };
  const auto having = [&](Observations all, Status status) {
    return std::ranges::find(all, status, status_of);
  };
  if (const auto failed = having(now, Status::failed);
      failed != now.end() && !failed->result->obstructed) {
    return fmt::format("It failed: {}.", failed->result->reason.value_or("no reason was given"));
  }
  if (having(before, Status::ok) == before.end()) return std::nullopt;
  if (now.size() < runs) return "It was ok, and is now missing.";
  const auto skipped = std::ranges::find_if(now, [](const Observation& each) {
    return each.result->status == Status::skipped && !each.result->obstructed;
  });
  const auto skips =
      static_cast<std::size_t>(std::ranges::count(before, Status::skipped, status_of));
  if (skipped == now.end() || 2 * skips > before.size()) return std::nullopt;
  return fmt::format("It was ok, and is now skipped: {}.",
                     skipped->result->reason.value_or("no reason was given"));
}

// Why a run's result can't be used to judge the hardware, as a sentence. Nothing if it can.
std::optional<std::string> obstruction(const Observation& run, const PageShares& usual) {
  if (run.result->obstructed) {
    return fmt::format("It could not be measured: {}.",
                       run.result->reason.value_or("no reason was given"));
  }
  const auto problem = page_problem(page_shares_of(*run.report, *run.result), usual);
  if (!problem) return std::nullopt;
  return fmt::format("It says nothing of the hardware: {}.", *problem);
}

struct SortedRuns {
  std::vector<Observation> usable;        // Runs with figures, on pages like the baseline's.
  std::vector<std::string> obstructions;  // The reason for each unusable run.
};

SortedRuns sort_runs(Observations now, Observations before) {
  std::vector<PageShares> pages;
  for (const Observation& run : before) pages.push_back(page_shares_of(*run.report, *run.result));
  const PageShares usual = usual_page_shares(pages);
  SortedRuns sorted;
  for (const Observation& run : now) {
    if (auto reason = obstruction(run, usual)) {
      sorted.obstructions.push_back(*std::move(reason));
    } else if (run.result->figures) {
      sorted.usable.push_back(run);
    }
  }
  return sorted;
}

// "The machine was busy: it is 39% slower, while other processes used 1.0 CPU."
std::string busy_reason(const ResultVerdict& judged, Observations now, bool has_baseline) {
  std::vector<std::string> parts;
  if (const auto& change = judged.change) {
    const bool slower = (change->fraction() < 0) == now.back().result->higher_is_better;
    parts.push_back(fmt::format("it is {} {}", format_percent(std::abs(change->fraction())),
                                slower ? "slower" : "faster"));
  }
  for (const Observation& run : now) {
    const auto& figures = run.result->figures;
    if (!figures || !figures->load || !figures->load->through) continue;
    parts.push_back(load_phrase(*figures->load));
    break;
  }
  return fmt::format(
      "The machine was busy{}{}.{}", parts.empty() ? "" : ": ", joined(parts, ", while "),
      has_baseline && !judged.change ? " And the baseline has no usable run; record a new one."
                                     : "");
}

class Judge {
 public:
  Judge(const Reports& baseline, const Reports& candidates, const Rules& rules,
        std::size_t runs_left)
      : before_(baseline, latest_versions(candidates)),
        now_(candidates),
        runs_(candidates.size()),
        setup_(before_.setup(rules, runs_left)) {}

  void fill_in(Comparison& comparison) {
    std::vector<std::string> ids = before_.ids();
    std::ranges::copy_if(now_.ids(), std::back_inserter(ids),
                         [&](const std::string& id) { return before_.of(id).empty(); });
    std::vector<std::string> unjudged;
    std::vector<std::string> not_given;
    std::erase_if(ids, [&](const std::string& id) { return is_sensor(id); });
    for (const std::string& id : ids) {
      if (is_users(id) && now_.of(id).empty()) {
        not_given.push_back(short_name(id));
        continue;
      }
      const bool outdated = before_.of(id).empty() && before_.other_versions(id) > 0;
      if (outdated) comparison.record_again.push_back(id);
      if (auto judged = verdict_on(id)) {
        comparison.results.push_back(*std::move(judged));
      } else if (!outdated && !now_.measured(id).empty()) {
        unjudged.push_back(short_name(id));
      }
    }
    for (ResultVerdict& judged : comparison.results) {
      if (judged.verdict != Verdict::regression || !judged.open) continue;
      const bool busy = is_core_bound(judged.id) ? cores_busy_ : busy_;
      if (!busy && !few_quiet_runs_.contains(judged.id)) continue;
      judged.verdict = Verdict::inconclusive;
      judged.reason += " But the machine was busy meanwhile.";
    }
    note_disturbances(comparison);
    if (!not_given.empty()) {
      comparison.notes.push_back(fmt::format(
          "In the baseline, but given no command or --metric here: {}.", joined(not_given)));
    }
    if (!unjudged.empty() && !before_.ids().empty()) {
      comparison.notes.push_back(
          fmt::format("Not in the baseline, and so not judged: {}.", joined(unjudged)));
    }
  }

 private:
  void note_disturbances(Comparison& comparison) const {
    if (busy_) {
      const bool allowed = setup_.rules.allowed.contains(Verdict::inconclusive);
      comparison.notes.push_back(
          fmt::format("Measure again when the machine is quiet{}.",
                      allowed ? "" : "; --allow inconclusive lets a busy one pass"));
    }
    if (left_out_ > 0) {
      comparison.notes.push_back(fmt::format("Left out: {} from while the machine was busy.",
                                             counted(left_out_, "figure")));
    }
    if (obstructed_ > 0) {
      comparison.notes.push_back(
          fmt::format("Left out: {} for which the system withheld CPUs or the right pages.",
                      counted(obstructed_, "measurement")));
    }
  }

  [[nodiscard]] bool is_sensor(const std::string& id) const {
    const Observations seen = now_.of(id).empty() ? before_.of(id) : now_.of(id);
    return seen.front().result->description.kind == ResultKind::sensor;
  }

  [[nodiscard]] bool is_core_bound(const std::string& id) const {
    return !now_.of(id).empty() && now_.of(id).front().result->core_bound;
  }

  std::optional<ResultVerdict> verdict_on(const std::string& id) {
    const Observations seen = now_.of(id).empty() ? before_.of(id) : now_.of(id);
    const Result& result = *seen.front().result;
    const auto unmeasured = [&](Verdict verdict, std::string reason, bool open = false) {
      return ResultVerdict{.id = id,
                           .unit = result.unit,
                           .verdict = verdict,
                           .reason = std::move(reason),
                           .threshold = setup_.rules.threshold_of(result),
                           .floor = setup_.rules.floor_of(result),
                           .open = open};
    };
    if (auto reason = absence(before_.of(id), now_.of(id),
                              is_users(id) ? 1 : runs_ - now_.other_versions(id))) {
      return unmeasured(Verdict::regression, *std::move(reason));
    }
    std::vector<Observation> before = before_.measured(id);
    if (before.empty() && !setup_.rules.floor_of(result)) {
      // To pass a benchmark that the user asked about, without judging it, would be a false
      // comfort.
      if (!is_users(id) || setup_.rules.learns) return std::nullopt;
      return unmeasured(
          Verdict::not_comparable,
          before_.ids().empty()
              ? "It has no floor, and there is no baseline."
              : "The baseline lacks it. Give it to `cubeprobe baseline` too, or use --learn.");
    }
    const SortedRuns sorted = sort_runs(now_.of(id), before);
    const std::vector<Observation>& now = sorted.usable;
    if (!sorted.obstructions.empty() && sorted.obstructions.size() >= now.size()) {
      return unmeasured(Verdict::inconclusive, sorted.obstructions.back(), true);
    }
    if (now.empty()) return std::nullopt;
    obstructed_ += sorted.obstructions.size();

    const Observation latest = now.back();
    const auto differs = [&](const Observation& each) { return !same_work(each, latest); };
    const auto other = std::ranges::find_if(now, differs);
    if (other != now.end() || (!before.empty() && std::ranges::all_of(before, differs))) {
      return unmeasured(Verdict::not_comparable,
                        fmt::format("It is {}, and {} is {}.", work_of(latest),
                                    other == now.end() ? "the baseline's" : "another run's",
                                    work_of(other == now.end() ? before.back() : *other)));
    }
    std::erase_if(before, differs);

    return verdict_on_values(unmeasured(Verdict::pass, ""), before, now);
  }

  // Completes `judged` from the runs that can be compared. `now` is not empty.
  std::optional<ResultVerdict> verdict_on_values(ResultVerdict judged, Observations before,
                                                 Observations now) {
    const Result& result = *now.back().result;
    const RunValues baseline = quiet_values(before);
    const RunValues quiet = quiet_values(now);
    const bool busy = 2 * quiet.values.size() <= now.size();
    const RunValues candidate = busy ? all_values(now) : quiet;
    judged.value = std::exp(stats::summarize_runs(candidate.values).mean);
    const auto short_of_floor = beyond_floor(result, candidate.values, setup_.rules);
    const auto concluded = [&](Verdict verdict, std::string reason, bool open) {
      judged.verdict = verdict;
      judged.reason = std::move(reason);
      judged.open = open;
      return judged;
    };
    // Other work can only slow a result, so one that is above its floor is above it when quiet too.
    if (before.empty() && !short_of_floor) return judged;
    if (busy) {
      busy_ = true;
      cores_busy_ = cores_busy_ || std::ranges::any_of(now, [](const Observation& run) {
                      return was_busy_on_its_cores(*run.result);
                    });
      if (!baseline.values.empty())
        judged.change = judge_values(result, baseline, candidate, setup_).change;
      const std::string reason = busy_reason(judged, now, !before.empty());
      return concluded(Verdict::inconclusive,
                       short_of_floor ? *short_of_floor + " " + reason : reason, true);
    }
    left_out_ += now.size() - quiet.values.size();
    if (quiet.values.size() < std::min<std::size_t>(now.size(), 3))
      few_quiet_runs_.insert(result.id);
    if (!baseline.values.empty()) return judge_values(result, baseline, candidate, setup_);
    if (short_of_floor) return concluded(Verdict::regression, *short_of_floor, true);
    return concluded(Verdict::inconclusive,
                     "In every run of the baseline the machine was busy, or pages lay on the wrong "
                     "node; record a new one.",
                     false);
  }

  History before_;
  History now_;
  std::size_t runs_;
  TestSetup setup_;
  bool busy_ = false;                     // Some result was busy in at least half its runs.
  bool cores_busy_ = false;               // As `busy_`, with load on the workers' own cores.
  std::set<std::string> few_quiet_runs_;  // Results that load reduced to two quiet runs.
  std::size_t left_out_ = 0;
  std::size_t obstructed_ = 0;
};

// Notes the baseline reports that were ignored, where that makes a pass mean less than it seems.
void note_unused_reports(Comparison& comparison, std::span<const Report> baseline,
                         const Report& candidate) {
  std::size_t of_other_workloads = 0;
  std::vector<std::string> losses;
  for (const Report& report : baseline) {
    if (!machine_mismatches(report, candidate).empty()) continue;
    if (!mismatches(report, candidate).empty()) {
      ++of_other_workloads;
    } else if (report.host == candidate.host && losses.empty() &&
               comparison.lost_hardware.empty()) {
      losses = lost_hardware(report, candidate);
    }
  }
  if (of_other_workloads > 0) {
    comparison.notes.push_back(fmt::format("Not judged: the baseline's {} of other workloads.",
                                           counted(of_other_workloads, "report")));
  }
  if (!losses.empty()) {
    comparison.notes.push_back(
        fmt::format("The baseline also has this host with more hardware: {}. If that hardware was "
                    "lost, remove the reports from after the loss.",
                    joined(losses, "; ")));
  }
}

void add_advice(Comparison& comparison, const Rules& rules) {
  std::vector<std::string> gains;
  std::vector<std::string> coarse;
  bool few_runs = false;
  bool few_sittings = false;
  for (const ResultVerdict& judged : comparison.results) {
    if (judged.gain) gains.push_back(short_name(judged.id));
    const auto& change = judged.change;
    if (!change) continue;
    const bool has_enough = change->baseline_runs >= stats::enough_runs;
    if (change->noise_assumed) (has_enough ? few_sittings : few_runs) = true;
    if (change->detectable > std::max(judged.unit == "s" ? 1 : 0.5, judged.threshold * 1.01))
      coarse.push_back(short_name(judged.id));
  }
  if (few_sittings) {
    comparison.notes.emplace_back(
        "The baseline's runs were made in quick succession, so it doesn't show how this machine "
        "drifts. Extend it at other hours, or on other machines of this model.");
  }
  if (few_runs) {
    comparison.notes.push_back(fmt::format(
        "The noise between runs is unknown, with so few reports. It was assumed to be at least {} "
        "(--assume-noise); a shared virtual machine can have 15%. Record more runs with "
        "`cubeprobe baseline`.",
        format_percent(rules.assumed_noise)));
  }
  if (!gains.empty()) {
    comparison.notes.push_back(fmt::format(
        "Clearly better than the baseline: {}. Record a new baseline, or a fall back to "
        "the old level will pass unseen.",
        joined(gains)));
  }
  if (!coarse.empty()) {
    comparison.notes.push_back(fmt::format(
        "The baseline's runs differ so much that even a halving may be no regression: {}. Add more "
        "runs, and remove any that are of a faulty machine.",
        joined(coarse)));
  }
  if (comparison.verdict() == Verdict::not_comparable && comparison.baseline_reports > 0)
    comparison.notes.emplace_back(diff_hint);
}

}  // namespace

Comparison judge_machine(std::span<const Report> baseline, std::span<const Report> candidates,
                         const Rules& rules) {
  const Report& latest = newest(candidates);
  const Reports matching = matching_reports(baseline, latest);
  Comparison comparison{.created_at = latest.created_at,
                        .host = latest.host,
                        .baseline_reports = baseline.size(),
                        .matching_reports = matching.size(),
                        .candidate_reports = candidates.size(),
                        .allowed = rules.allowed};
  if (baseline.empty()) return comparison;  // Only floors will judge.
  if (matching.empty()) {
    comparison.mismatches = fewest_mismatches(baseline, latest);
    comparison.notes.emplace_back(diff_hint);
    return comparison;
  }
  const Report& typical = typical_report(matching);
  comparison.error = driver_problem(typical, latest);
  if (!comparison.error.empty()) return comparison;
  for (const Report& candidate : candidates) {
    comparison.mismatches = mismatches(typical, candidate);
    if (!comparison.mismatches.empty()) {
      comparison.mismatches.insert(comparison.mismatches.begin(), "The candidates are not alike");
      comparison.lost_hardware.clear();
      comparison.notes.emplace_back(diff_hint);
      return comparison;
    }
    for (const std::string& loss : lost_hardware(typical, candidate)) {
      if (std::ranges::count(comparison.lost_hardware, loss) == 0) {
        comparison.lost_hardware.push_back(loss);
      }
    }
  }
  for (const FailedBackend& backend : latest.backends) {
    if (!comparison.lost_hardware.empty() && has_devices_of(typical, backend.name))
      comparison.notes.push_back(backend.sentence() + ".");
  }
  comparison.differences = differences(matching, latest);
  note_unused_reports(comparison, baseline, latest);
  comparison.findings = likely_causes(comparison, matching, latest);
  return comparison;
}

Comparison judge(std::span<const Report> baseline, std::span<const Report> runs, const Rules& rules,
                 std::size_t runs_left) {
  std::vector<Report> candidates;
  for (const Report& run : runs) candidates.push_back(numbered_as_in(baseline, run));
  Comparison comparison = judge_machine(baseline, candidates, rules);
  if (!comparison.mismatches.empty() || !comparison.error.empty()) return comparison;
  const Reports matching = matching_reports(baseline, newest(candidates));
  Judge(matching, addresses_of(candidates), rules, runs_left).fill_in(comparison);
  comparison.findings = likely_causes(comparison, matching, newest(candidates));
  comparison.blame = blame_for(comparison);
  if (comparison.blame && comparison.blame->cause == Cause::code &&
      std::ranges::count(comparison.results, "compute",
                         [](const ResultVerdict& each) { return probe_of(each.id); }) == 0) {
    comparison.notes.emplace_back(
        "The CPU's own speed was not measured. To rule it out too, record the baseline again with "
        "--probe bandwidth,compute --replace.");
  }
  for (const Finding& finding : health::findings_of(newest(candidates))) {
    if (finding.severity == Severity::fault &&
        std::ranges::count(comparison.findings, finding.id, &Finding::id) == 0)
      comparison.notes.push_back(
          fmt::format("The machine has a fault: {} {}", finding.message, finding.evidence));
  }
  add_advice(comparison, rules);
  for (const std::string& pattern : idle_floors(rules, newest(candidates))) {
    comparison.notes.push_back(fmt::format("The floor for {} applied to no result.", pattern));
  }
  return comparison;
}

}  // namespace cubeprobe::gate
