#include "lib/io/words/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "lib/analysis/gate/blame.hpp"
#include "lib/base/stats/noise.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::words {
namespace {

using gate::JudgedResult;
using gate::Judgement;
using gate::Verdict;

template <typename Results, typename Wanted>
std::vector<std::string> names_of(const Results& results, Wanted wanted) {
  std::vector<std::string> names;
  for (const auto& result : results) {
    if (std::invoke(wanted, result)) names.push_back(result.name);
  }
  return names;
}

std::string mismatch_text(const Mismatch& mismatch) {
  const std::array subjects{"The model of " + mismatch.name, std::string("The method version"),
                            "The workload's --" + mismatch.name, std::string("The memory policy")};
  return fmt::format(
      "{} is {}, and the baseline's is {}", subjects.at(static_cast<std::size_t>(mismatch.in)),
      mismatch.candidate.value_or("the default"), mismatch.baseline.value_or("the default"));
}

std::string how_much_slower(const gate::ComparedValues& result) {
  if (!result.change || gate::slowdown_of(result) <= 0) return result.name + " fails its check";
  return fmt::format("{} is {} slower", result.name,
                     format_percent(std::abs(result.change->fraction())));
}

std::string part_of_machine(const Quantity& result) {
  if (!result.id.is_of_cpu()) return result.id.device;
  if (result.kind == ResultKind::memory_sweep || result.kind == ResultKind::memory) return "memory";
  return result.kind == ResultKind::compute ? "CPU" : result.name;
}

std::string blame_text(const gate::Blame& blame) {
  const auto& hardware = blame.hardware;
  const std::string part = hardware ? "this machine's " + part_of_machine(*hardware) : "";
  const std::string evidence = hardware ? how_much_slower(*hardware) : "";
  if (!blame.own)
    return fmt::format("Your benchmark shows no regression, but {} does: {}.", part, evidence);
  const std::string lead = how_much_slower(*blame.own);
  if (blame.culprit == gate::Culprit::hardware)
    return fmt::format("{}, and so is {} ({}): run it again.", lead, part, evidence);
  if (blame.culprit == gate::Culprit::code) {
    return lead + (blame.hardware_moved ? ", which is far more than the hardware's figures moved."
                                        : ", and the hardware is unchanged.");
  }
  if (hardware) {
    return fmt::format(
        "{}, which is more than {} ({}) explains: run it again on a healthy machine.", lead, part,
        evidence);
  }
  return lead + ", and the hardware's figures can't rule out that it is the cause: run it again.";
}

// Why a machine that may be sound could not be judged.
std::string obstacle_of(const Judgement& judgement) {
  if (judgement.driver_problem) return judgement.driver_problem->sentence();
  if (judgement.shortfalls.withheld.empty())
    return "the host has put the vCPUs in a placement that the baseline never saw";
  return fmt::format("a mask, a cpuset or a quota leaves cubeprobe only a part of it ({})",
                     joined(of(judgement.shortfalls.withheld, "the baseline had"), "; "));
}

// The doubts that made any result inconclusive.
Doubts doubts_of(const Judgement& judgement) {
  Doubts doubts;
  for (const JudgedResult& judged : judgement.results) {
    const auto* const why = std::get_if<gate::WhyInconclusive>(&judged.reason);
    if (const auto* const doubted = std::get_if<gate::Doubted>(why)) doubts.add(doubted->doubts);
    if (const auto* const unsure = std::get_if<gate::Unconfirmed>(why)) doubts.add(unsure->doubts);
  }
  return doubts;
}

std::string summary_of_pairs(const JudgedResult& judged, const std::string& reason) {
  if (judged.verdict() == Verdict::inconclusive)
    return fmt::format("{} could not be told from the old command within the budget.", judged.name);
  if (judged.verdict() == Verdict::pass && !judged.gain)
    return fmt::format("{} shows no regression against the old command.", judged.name);
  if (!judged.change || (judged.floor && judged.is_worse(judged.change->candidate, *judged.floor)))
    return fmt::format("{}: {}", judged.name, reason);
  if (!judged.gain) return how_much_slower(judged) + " than the old command.";
  const std::string change = format_percent(std::abs(judged.change->fraction()));
  return fmt::format(
      "{} {} than the old command.", judged.name,
      judged.higher_is_better ? "is " + change + " faster" : "takes " + change + " less time");
}

std::string summary_of(const Judgement& judgement, const Comparison& worded) {
  constexpr std::size_t most_names = 4;
  if (judgement.pairs > 0)
    return summary_of_pairs(judgement.results.front(), worded.results.front().reason);
  if (judgement.fault) return judgement.fault->message;
  if (!worded.mismatches.empty()) return joined(worded.mismatches, ". ") + ".";
  if (judgement.blame) return blame_text(*judgement.blame);
  if (!worded.lost_hardware.empty())
    return fmt::format("Lost hardware: {}.", joined(worded.lost_hardware, "; "));
  if (!worded.error.empty())
    return fmt::format("The machine could not be judged: {}.", worded.error);
  if (worded.learned)
    return "The baseline had no report of this model, size and workload. It now has these runs.";
  if (worded.results.empty()) return "The baseline has no result to compare.";
  const Verdict worst = judgement.verdict();
  const std::string all = counted(worded.results.size(), "result");
  if (worst == Verdict::pass) {
    const std::size_t again = worded.record_again.size();
    return fmt::format("No regression in {}{}.", all,
                       again == 0 ? "" : fmt::format("; {} to record again", again));
  }
  const std::vector<std::string> names =
      names_of(worded.results, [&](const ResultVerdict& each) { return each.verdict == worst; });
  const std::array states{"", "could not be judged", "can't be compared",
                          judgement.baseline_reports == 0 ? "fell short" : "got worse"};
  const Doubts doubts = worst == Verdict::inconclusive ? doubts_of(judgement) : Doubts{};
  return fmt::format(
      "{} of {} {}{}: {}.", names.size(), all, states.at(static_cast<std::size_t>(worst)),
      doubts.empty() ? "" : ", since " + doubts_phrase(doubts), some_of(names, most_names));
}

struct Notes {
  std::vector<std::string> all;

  template <typename... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    all.push_back(fmt::format(format, std::forward<Args>(args)...));
  }
  template <typename... Args>
  void add_if(bool wanted, fmt::format_string<Args...> format, Args&&... args) {
    if (wanted) add(format, std::forward<Args>(args)...);
  }
  // The format takes the list, and nothing is added for an empty one.
  void add_list(fmt::format_string<std::string> format, std::span<const std::string> items,
                std::string_view separator = ", ") {
    add_if(!items.empty(), format, joined(items, separator));
  }
};

void note_what_was_not_judged(Notes& notes, const Judgement& judgement) {
  using Why = gate::UnjudgedResult::Why;
  const auto unjudged = [&](Why why) {
    return names_of(judgement.unjudged, [&](const auto& each) { return each.why == why; });
  };
  const Doubts doubts = doubts_of(judgement);
  std::size_t left_out = 0;
  for (const JudgedResult& judged : judgement.results) left_out += judged.left_out;
  notes.add_if(judgement.of_other_workloads > 0,
               "Not judged: the baseline's {} of other workloads.",
               counted(judgement.of_other_workloads, "report"));
  notes.add_list(
      "The baseline also has this host with more hardware: {}. If that hardware was lost, remove "
      "the reports from after the loss.",
      of(judgement.host_had_more, "was"), "; ");
  notes.add_if(!judgement.shortfalls.withheld.empty(),
               "To judge this part of the machine, record the baseline under the same limits.");
  notes.add_if(doubts.has(Doubt::busy), "Measure again when the machine is quiet{}.",
               judgement.allowed.contains(Verdict::inconclusive)
                   ? ""
                   : "; --allow inconclusive lets a busy one pass");
  notes.add_if(doubts.has(Doubt::throttled),
               "Raise the CPU quota, or stop the other work that shares it.");
  notes.add_if(doubts.has(Doubt::brief),
               "A check repeats the baseline's time, so record that with a larger --budget or "
               "--time-limit.");
  notes.add_if(left_out > 0, "Left out: {} that had a doubt, or that the system obstructed.",
               counted(left_out, "measurement"));
  notes.add_list("In the baseline, but given no command or --metric here: {}.",
                 unjudged(Why::not_given));
  notes.add_list("Not in the baseline, and so not judged: {}.", unjudged(Why::not_in_baseline));
  notes.add_list(
      "Judged on one worker, since the baseline has few runs or none with the vCPUs placed like "
      "this: {}. Extend it to cover this placement.",
      names_of(judgement.results, &JudgedResult::on_one_worker));
  notes.add_list("Not judged, since the baseline has no run with the vCPUs placed like this: {}.",
                 unjudged(Why::other_placement));
  for (const std::string& pattern : judgement.idle_floors)
    notes.add("The floor for {} applied to no result.", pattern);
}

void note_what_the_baseline_needs(Notes& notes, const Judgement& judgement) {
  bool few_runs = false;
  bool few_sittings = false;
  for (const JudgedResult& judged : judgement.results) {
    if (!judged.change || !judged.change->noise_assumed) continue;
    (judged.change->baseline_runs >= stats::enough_runs ? few_sittings : few_runs) = true;
  }
  notes.add_if(few_sittings,
               "The baseline's runs were made in quick succession, so it doesn't show how this "
               "machine drifts. Extend it at other hours, or on other machines of this model.");
  notes.add_if(
      few_runs,
      "The noise between runs is unknown, with so few usable runs. It was assumed to be at "
      "least {} (--assume-noise); a shared virtual machine can have 15%. Record more runs "
      "with `cubeprobe baseline`.",
      format_percent(judgement.assumed_noise));
  notes.add_list(
      "Clearly better than the baseline: {}. Record a new baseline, or a fall back to the old "
      "level "
      "will pass unseen.",
      names_of(judgement.results, &JudgedResult::gain));
  const auto is_coarse = [](const JudgedResult& judged) {
    const double halving = judged.higher_is_better ? 0.5 : 1;
    return judged.change && judged.change->detectable > std::max(halving, judged.threshold * 1.01);
  };
  notes.add_list(
      "The baseline's runs differ so much that even a halving may be no regression: {}. Add more "
      "runs, and remove any that are of a faulty machine.",
      names_of(judgement.results, is_coarse));
  notes.add_if(
      judgement.blame && judgement.blame->culprit == gate::Culprit::code &&
          std::ranges::count(judgement.results, ResultKind::compute, &Quantity::kind) == 0,
      "The CPU's own speed was not measured. To rule it out too, record the baseline again "
      "with --probe bandwidth,compute --replace.");
  notes.add_if(
      judgement.verdict() == Verdict::not_comparable && judgement.baseline_reports > 0,
      "To see the figures side by side, with no verdict, run `cubeprobe diff BASELINE REPORT`.");
}

void note_how_it_ran(Notes& notes, const Judgement& judgement) {
  notes.add_if(judgement.ignored_workload,
               "The baseline lacks the workload that was asked for, so its own was measured.");
  notes.add_if(judgement.out_of_time, "The budget left no time for another run; --budget sets it.");
  if (const auto& times = judgement.shorter_runs) {
    notes.add(
        "--budget let a run measure for {}, and the baseline's took {}, so this check is noisier.",
        format_time(times->first), format_time(times->second));
  }
  notes.add_if(judgement.learned_runs.has_value(),
               "This run was added to the baseline, which now has {} of this model.",
               judgement.learned_runs.value_or(0));
  if (const auto& drift = judgement.not_learned) {
    notes.add("This run was not added to the baseline: {} {}.", drift->result.name,
              drift->of_one_run ? fmt::format("is {} worse than the worst of the first runs",
                                              format_percent(std::abs(drift->change)))
                                : fmt::format("has drifted by {} since the first runs",
                                              format_change(drift->change)));
  }
}

}  // namespace

Comparison failed_check(const gate::Basis& basis, const std::string& error) {
  return {
      basis, Verdict::inconclusive, fmt::format("The check could not run: {}.", error), {}, error};
}

Comparison of(const Judgement& judgement) {
  Comparison worded{judgement, judgement.machine_verdict()};
  if (judgement.blame) worded.culprit = judgement.blame->culprit;
  if (worded.machine_verdict == Verdict::inconclusive) worded.error = obstacle_of(judgement);
  worded.learned = judgement.learned_model;
  if (judgement.candidates_differ) worded.mismatches = {"The candidates are not alike"};
  for (const Mismatch& each : judgement.mismatches)
    worded.mismatches.push_back(mismatch_text(each));
  worded.lost_hardware = of(judgement.shortfalls.lost, "was");
  for (const JudgedResult& judged : judgement.results)
    worded.results.push_back({judged, judged.verdict(), reason_for(judged, judgement)});
  for (const gate::UnjudgedResult& each : judgement.unjudged) {
    if (each.why == gate::UnjudgedResult::Why::other_version) worded.record_again.push_back(each);
  }
  worded.differences = judgement.differences;
  worded.findings = judgement.causes;
  worded.summary = summary_of(judgement, worded);

  Notes notes;
  for (const Finding& fault : judgement.other_faults)
    notes.add("The machine has a fault: {} {}", fault.message, fault.evidence);
  for (const FailedBackend& backend : judgement.failed_backends)
    notes.add_if(!worded.lost_hardware.empty(), "{}.", backend.sentence());
  note_what_was_not_judged(notes, judgement);
  if (judgement.pairs == 0) note_what_the_baseline_needs(notes, judgement);
  notes.add_if(judgement.pairs > 0 && judgement.verdict() == Verdict::inconclusive,
               "A larger --budget allows more pairs of runs.");
  note_how_it_ran(notes, judgement);
  worded.notes = std::move(notes.all);
  return worded;
}

Verdict Comparison::verdict() const {
  Verdict worst = machine_verdict;
  for (const ResultVerdict& judged : results) worst = std::max(worst, judged.verdict);
  return worst;
}

ExitCode Comparison::exit_code() const {
  std::set verdicts{machine_verdict};
  for (const ResultVerdict& judged : results) verdicts.insert(judged.verdict);
  return gate::exit_code_of(verdicts, allowed);
}

std::vector<std::string> Comparison::remarks() const {
  Notes remarks;
  for (const Finding& finding : findings) remarks.all.push_back(finding.as_cause());
  remarks.add_list(
      "Not judged, since the baseline's release measured them in another way: {}. To record them "
      "again, extend the baseline with `cubeprobe baseline --output FILE`.",
      names_of(record_again, [](const Quantity&) { return true; }));
  for (const auto& [what, was, is] : differences)
    remarks.add("Changed: {} is {}, was {}.", what, is, was);
  remarks.all.insert(remarks.all.end(), notes.begin(), notes.end());
  return remarks.all;
}

std::string Comparison::basis() const {
  if (pairs > 0) return fmt::format("{} of runs, in turns, on {}", counted(pairs, "pair"), host);
  std::string subject = candidate_reports == 0
                            ? fmt::format("{}, not measured", host)
                            : fmt::format("{} of {}", counted(candidate_reports, "run"), host);
  if (baseline_reports == 0) return subject;
  if (candidate_reports == 0) subject += ",";
  return fmt::format(
      "{} against {}{}", subject,
      matching_reports < baseline_reports ? fmt::format("{} of ", matching_reports) : "",
      counted(baseline_reports, "baseline report"));
}

}  // namespace cubeprobe::words
