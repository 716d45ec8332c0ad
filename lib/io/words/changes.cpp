#include "lib/io/words/changes.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::words {
namespace {

constexpr std::size_t most_named = 6;

std::string caveat_text(const Caveat& caveat) {
  const std::string side = letter_of(caveat.side);
  switch (caveat.kind) {
    case Caveat::Kind::doubted:
      return fmt::format("In doubt in {}, since {}", side, doubts_phrase(caveat.doubts));
    case Caveat::Kind::partly_doubted:
      return fmt::format("Some runs of {} are left out, since {}", side,
                         doubts_phrase(caveat.doubts));
    case Caveat::Kind::other_version:
      return fmt::format("Left out of {}, whose release measured them in another way", side);
    case Caveat::Kind::other_footprint:
      return "Measured on another amount of data in " + side;
    case Caveat::Kind::other_placement:
      return "Measured with the vCPUs placed in another way in " + side;
    case Caveat::Kind::one_placement:
      return fmt::format("Some runs of {} are left out, since the vCPUs were placed in another way",
                         side);
    case Caveat::Kind::only_here:
      break;
  }
  return "Only in " + side;
}

bool is_decline(const HistoryStep& step) {
  return std::ranges::all_of(
      step.results, [](const ResultStep& each) { return each.is_worse(each.after, each.before); });
}

}  // namespace

std::vector<std::string> notes_on(const SideBySide& compared) {
  std::vector<std::string> notes;
  for (std::size_t at = 0; at < compared.sides.size(); ++at) {
    const auto& [name, reports] = compared.sides[at];
    const std::size_t used = compared.reports_used[at];
    if (reports.size() == 1) continue;
    notes.push_back(fmt::format(
        "{} shows the medians of {}{}.", letter_of(at), counted(used, "report"),
        used < reports.size() ? ", leaving out those of other machines or workloads" : ""));
  }
  for (const auto& [side, fault] : compared.faults)
    notes.push_back(
        fmt::format("{} has a fault: {} {}", letter_of(side), fault.message, fault.evidence));
  for (const Caveat& caveat : compared.caveats)
    notes.push_back(
        fmt::format("{}: {}.", caveat_text(caveat), some_of(caveat.results, most_named)));
  return notes;
}

std::vector<std::string> values_of(const DifferingSetting& setting) {
  const bool is_chosen = setting.name.starts_with("--") || setting.name.starts_with("label ");
  std::vector<std::string> texts;
  for (const auto& value : setting.values)
    texts.push_back(value.value_or(is_chosen ? "not set" : "unknown"));
  return texts;
}

std::string summary_of(std::span<const HistoryStep> steps, std::size_t runs) {
  std::size_t gradual = 0;
  bool only_declines = true;
  for (const HistoryStep& step : steps) {
    if (step.last_run == nullptr) continue;
    ++gradual;
    only_declines = only_declines && is_decline(step);
  }
  std::vector<std::string> parts;
  const auto not_yet =
      static_cast<std::size_t>(std::ranges::count(steps, false, &HistoryStep::has_lasted));
  if (steps.size() > gradual + not_yet)
    parts.push_back(counted(steps.size() - gradual - not_yet, "step"));
  if (gradual > 0)
    parts.push_back(counted(gradual, only_declines ? "gradual decline" : "gradual change"));
  return fmt::format("{} in {}{}", parts.empty() ? "No lasting step" : joined(parts, " and "),
                     counted(runs, "run"), not_yet > 0 ? ", but the latest few differ" : "");
}

std::string of(const HistoryStep& step) {
  std::vector<std::string> parts;
  for (const ResultStep& each : step.results) {
    parts.push_back(
        fmt::format("{} {} ({} to {})", each.name, format_change(each.after / each.before - 1),
                    format_rate(each.before, each.unit), format_rate(each.after, each.unit)));
  }
  const std::string where = step.host.empty() ? "" : " on " + step.host;
  if (step.last_run != nullptr) {
    return fmt::format("{} to {}{}, a gradual {}: {}.", step.first_run->created_at,
                       step.last_run->created_at, where, is_decline(step) ? "decline" : "change",
                       some_of(parts, most_named));
  }
  if (!step.has_lasted) {
    return fmt::format("Since {}{}: {}. Those are too few runs to call it a step.",
                       step.first_run->created_at, where, some_of(parts, most_named));
  }
  std::vector<std::string> changes;
  for (const auto& [what, was, is] : step.changes)
    changes.push_back(fmt::format("{} from {} to {}", what, was, is));
  return fmt::format("{}{}: {}. Changed then: {}.", step.first_run->created_at, where,
                     some_of(parts, most_named),
                     changes.empty() ? "no recorded setting or label" : joined(changes, "; "));
}

}  // namespace cubeprobe::words
