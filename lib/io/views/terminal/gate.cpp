#include "lib/io/views/terminal/gate.hpp"

#include <algorithm>
#include <array>

#include "lib/base/text.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

Ink ink_of(gate::Verdict verdict) {
  return std::array{Ink::success, Ink::warning, Ink::warning, Ink::failure}.at(
      static_cast<std::size_t>(verdict));
}

// Each reason once, after the names of the results that have it.
std::string reasons(std::span<const words::ResultVerdict> verdicts, const Style& style) {
  std::map<std::pair<gate::Verdict, std::string>, std::vector<std::string>, std::greater<>> holders;
  for (const words::ResultVerdict& judged : verdicts) {
    if (!judged.reason.empty()) holders[{judged.verdict, judged.reason}].push_back(judged.name);
  }
  std::string text;
  for (const auto& [why, names] : holders) {
    text += style.paint(ink_of(why.first),
                        paragraph("", fmt::format("{}: {}", joined(names), why.second)));
  }
  return text;
}

}  // namespace

std::string verdict_line(gate::Verdict verdict, ExitCode code, const std::string& summary,
                         const Style& style) {
  const bool allowed = verdict != gate::Verdict::pass && code == ExitCode::ok;
  return style.paint(ink_of(verdict),
                     paragraph("", fmt::format("{}{}: {}", name_of(verdict),
                                               allowed ? " (allowed)" : "", summary)));
}

std::string render_verdict(const words::Comparison& comparison, const Style& style) {
  std::string text =
      verdict_line(comparison.verdict(), comparison.exit_code(), comparison.summary, style) +
      style.paint(Ink::faint, paragraph("", comparison.basis()));
  Table table = verdict_table(comparison.results, RowLabel::short_name);
  // In a terminal, the verdict reads best as the last column.
  std::ranges::rotate(table.columns.begin() + 1, table.columns.begin() + 2, table.columns.end());
  for (Row& row : table.rows) std::ranges::rotate(row.begin() + 1, row.begin() + 2, row.end());
  const bool any_change = std::ranges::any_of(
      comparison.results, [](const words::ResultVerdict& each) { return each.change.has_value(); });
  const bool any_value = std::ranges::any_of(
      comparison.results, [](const words::ResultVerdict& each) { return each.value.has_value(); });
  if (any_change || any_value) text += "\n" + render_table(table, style);

  std::string below = reasons(comparison.results, style);
  for (const std::string& remark : comparison.remarks()) below += paragraph("", remark);
  if (any_change) {
    below += style.paint(
        Ink::faint,
        "\"detects\": the least change for the worse that would have been a regression.\n");
  }
  return below.empty() ? text : text + "\n" + below;
}

std::string render_steps(std::span<const HistoryStep> steps, std::size_t runs, const Style& style) {
  std::string text =
      style.paint(Ink::bold, words::summary_of(steps, runs) + (steps.empty() ? "." : ":")) + "\n";
  for (const HistoryStep& step : steps) text += paragraph("- ", words::of(step));
  return text;
}

std::string render_baseline(const gate::BaselineSummary& summary, const std::string& file,
                            std::size_t added, const Style& style) {
  std::string head = fmt::format("Recorded {} in {}.", counted(added, "run"), file);
  if (summary.total > added) {
    head =
        fmt::format("Added {} to {}, which now has {}{}. --replace starts afresh.",
                    counted(added, "run"), file, summary.total,
                    summary.matching < summary.total
                        ? fmt::format(", {} of them of this machine and workload", summary.matching)
                        : "");
  }
  Table table{{{"result"},
               {"mean", Role::number},
               {"runs", Role::number},
               {"noise", Role::number},
               {"detects", Role::value}}};
  std::vector<std::string> too_noisy;
  bool assumed = false;
  for (const gate::Sensitivity& each : summary.results) {
    table.rows.push_back({each.name, format_rate(each.mean, each.unit),
                          each.outliers > 0
                              ? fmt::format("{} of {}", each.runs - each.outliers, each.runs)
                              : std::to_string(each.runs),
                          format_percent(each.noise) + (each.noise_assumed ? "*" : ""),
                          format_percent(each.detectable)});
    assumed = assumed || each.noise_assumed;
    if (each.too_noisy) {
      too_noisy.push_back(each.name);
    }
  }
  std::string text = style.paint(Ink::bold, paragraph("", head)) + "\n";
  if (!table.rows.empty()) text += render_table(table, style) + "\n";
  const auto warn = [&](const std::vector<std::string>& names, std::string_view warning) {
    if (names.empty()) return;
    text += style.paint(Ink::warning,
                        paragraph("Warning: ", fmt::format("({}) {}", joined(names), warning)));
  };
  warn(too_noisy,
       "Too noisy for --must-detect, so checks will be inconclusive. More runs help a little.");
  std::vector<std::string> doubted;
  for (const Quantity& result : summary.doubted) doubted.push_back(result.name);
  warn(doubted, fmt::format("No run is usable, since {}, so checks will be inconclusive. Remove "
                            "the cause, and run this with --replace.",
                            doubts_phrase(summary.doubts)));
  if (table.rows.empty()) return text;
  return text +
         style.paint(
             Ink::faint,
             paragraph(
                 "",
                 fmt::format(
                     "\"detects\": the least change for the worse that a check "
                     "of {} calls a regression.{}{} Speed drifts over hours. "
                     "Run this again later to make the baseline more reliable.",
                     counted(summary.check_runs, "run"),
                     std::ranges::any_of(summary.results, &gate::Sensitivity::outliers)
                         ? " \"runs\" leaves out the outliers."
                         : "",
                     assumed ? " *: assumed, with so few runs or with all of them in one sitting."
                             : "")));
}

}  // namespace cubeprobe::views
