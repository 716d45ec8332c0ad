// A verdict, and the summary of a baseline.
#include <algorithm>
#include <array>

#include "lib/base/text.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

// The worst come first. It has no rows if no result has a figure.
Table verdict_table(const words::Comparison& comparison) {
  std::vector<words::ResultVerdict> verdicts = comparison.results;
  std::ranges::stable_sort(verdicts, std::greater{}, &words::ResultVerdict::verdict);
  bool has_figures = false;
  double reach = 0.01;  // The change at either end of the intervals' pictures.
  for (const words::ResultVerdict& judged : verdicts) {
    has_figures = has_figures || judged.change || judged.value;
    if (judged.change)
      reach = std::min(1.0, std::max({reach, -judged.change->low, judged.change->high}));
  }
  if (!has_figures) return {};
  Table table{{{"result"},
               {comparison.pairs > 0 ? "old" : "baseline", Role::number, true},
               {comparison.pairs > 0 ? "new" : "now", Role::number, true},
               {"change", Role::value},
               {"interval", Role::number, true},
               {"detects", Role::number},
               {"verdict"}}};
  for (const words::ResultVerdict& judged : verdicts) {
    const std::string floor =
        judged.floor ? "limit " + format_rate(*judged.floor, judged.unit) : "";
    Row row{judged.name, floor, judged.value ? format_rate(*judged.value, judged.unit) : "",
            "",          "",    ""};
    if (const auto& change = judged.change) {
      Cell interval(
          fmt::format("{} to {}", format_change(change->low), format_change(change->high)));
      interval.interval = {change->low / reach, change->fraction() / reach, change->high / reach,
                           tone_of(judged.verdict)};
      Cell fraction(format_change(change->fraction()));
      fraction.narrow_text = interval.text;
      row = {judged.name + (judged.on_one_worker ? ", 1 worker" : ""),
             format_rate(change->baseline, judged.unit),
             format_rate(change->candidate, judged.unit),
             fraction,
             interval,
             format_percent(change->detectable)};
    }
    row.emplace_back(std::string(name_of(judged.verdict)), tone_of(judged.verdict));
    table.rows.push_back(row);
  }
  return table;
}

// Each reason once, after the names of the results that have it. Reasons that start with the same
// sentence, as when one disturbance reached every result, are cut to that sentence.
List reasons_list(std::span<const words::ResultVerdict> verdicts) {
  struct Holders {
    std::vector<std::string> names;
    std::string reason;
  };
  std::map<std::pair<gate::Verdict, std::string>, Holders, std::greater<>> by_start;
  for (const words::ResultVerdict& judged : verdicts) {
    if (judged.reason.empty()) continue;
    const std::string start =
        judged.reason.substr(0, std::min(judged.reason.find(". "), judged.reason.size()) + 1);
    Holders& holders = by_start[{judged.verdict, start}];
    holders.reason =
        holders.names.empty() || holders.reason == judged.reason ? judged.reason : start;
    holders.names.push_back(judged.name);
  }
  List list;
  for (const auto& [why, holders] : by_start)
    list.items.push_back(
        {fmt::format("{}: {}", joined(holders.names), holders.reason), tone_of(why.first)});
  return list;
}

// Stresses the remarks that name a fault, and adds one for each fault that none names.
List remarks_list(const words::Comparison& comparison, std::span<const SeenFault> faults) {
  List list = list_of(comparison.remarks());
  for (const SeenFault& fault : faults) {
    const auto named = std::ranges::find_if(list.items, [&](const Text& remark) {
      return remark.text.find(fault.finding.message) != std::string::npos;
    });
    (named == list.items.end() ? list.items.emplace_back(Text{fault.sentence()}) : *named).tone =
        Tone::bad;
  }
  return list;
}

std::string baseline_headline(const gate::BaselineSummary& summary, const std::string& file,
                              std::size_t added) {
  if (summary.total <= added) return fmt::format("Recorded {} in {}.", counted(added, "run"), file);
  return fmt::format(
      "Added {} to {}, which now has {}{}. --replace starts afresh.", counted(added, "run"), file,
      summary.total,
      summary.matching < summary.total
          ? fmt::format(", {} of them of this machine and workload", summary.matching)
          : "");
}

std::string baseline_legend(const gate::BaselineSummary& summary) {
  return fmt::format(
      "\"detects\": the least change for the worse that a check of {} calls a regression.{}{} "
      "Speed drifts over hours. Run this again later to make the baseline more reliable.",
      counted(summary.check_runs, "run"),
      std::ranges::any_of(summary.results,
                          [&](const gate::Sensitivity& each) {
                            return each.runs - each.outliers < summary.matching;
                          })
          ? " \"runs\" leaves out outliers, disturbed runs and those in a guest's rarer placements."
          : "",
      std::ranges::any_of(summary.results, &gate::Sensitivity::noise_assumed)
          ? " *: assumed, with so few runs or with all of them in one sitting."
          : "");
}

}  // namespace

Tone tone_of(gate::Verdict verdict) {
  return std::array{Tone::good, Tone::warning, Tone::warning, Tone::bad}.at(
      static_cast<std::size_t>(verdict));
}

Banner verdict_banner(gate::Verdict verdict, ExitCode code, const std::string& summary) {
  const bool allowed = verdict != gate::Verdict::pass && code == ExitCode::ok;
  return {fmt::format("{}{}", name_of(verdict), allowed ? " (allowed)" : ""), summary,
          tone_of(verdict)};
}

void add_verdict(Document& document, const words::Comparison& comparison,
                 std::span<const Report> reports) {
  const std::vector<SeenFault> faults = faults_in(reports, comparison);
  Banner banner = verdict_banner(comparison.verdict(), comparison.exit_code(), comparison.summary);
  if (!faults.empty()) banner.tone = std::max(banner.tone, Tone::warning);
  document.add(banner);
  document.add(Text{comparison.basis(), Tone::faint});
  document.add(verdict_table(comparison));
  document.start();
  // The banner of old against new already gives the reason for its one regression.
  if (comparison.pairs == 0 || comparison.verdict() != gate::Verdict::regression)
    document.add(reasons_list(comparison.results));
  document.add(remarks_list(comparison, faults));
  if (std::ranges::any_of(comparison.results, [](const words::ResultVerdict& each) {
        return each.change.has_value();
      })) {
    document.add(
        Text{"\"detects\": the least change for the worse that would have been a regression.",
             Tone::faint});
  }
}

Document baseline_document(const gate::BaselineSummary& summary, const std::string& file,
                           std::size_t added) {
  Table table{{{"result"},
               {"mean", Role::number},
               {"runs", Role::number},
               {"noise", Role::number},
               {"detects", Role::value}}};
  std::vector<std::string> too_noisy;
  for (const gate::Sensitivity& each : summary.results) {
    table.rows.push_back({each.name, format_rate(each.mean, each.unit),
                          each.outliers > 0
                              ? fmt::format("{} of {}", each.runs - each.outliers, each.runs)
                              : std::to_string(each.runs),
                          format_percent(each.noise) + (each.noise_assumed ? "*" : ""),
                          format_percent(each.detectable)});
    if (each.too_noisy) too_noisy.push_back(each.name);
  }
  Document document;
  document.add(Text{baseline_headline(summary, file, added), Tone::strong});
  document.add(table);
  document.start();
  const auto warn = [&](const std::vector<std::string>& names, std::string_view warning) {
    if (!names.empty())
      document.add(
          Text{fmt::format("({}) {}", joined(names), warning), Tone::warning, "Warning: "});
  };
  warn(too_noisy,
       "Too noisy for --must-detect, so checks will be inconclusive. More runs help a little.");
  std::vector<std::string> doubted;
  for (const Quantity& result : summary.doubted) doubted.push_back(result.name);
  warn(doubted, fmt::format("No run is usable, since {}, so checks will be inconclusive. Remove "
                            "the cause, and run this again.",
                            doubts_phrase(summary.doubts)));
  if (!table.rows.empty()) document.add(Text{baseline_legend(summary), Tone::faint});
  return document;
}

}  // namespace cubeprobe::views
