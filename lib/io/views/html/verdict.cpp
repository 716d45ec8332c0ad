// The gate's verdict, and each result's change with its interval.
#include <algorithm>

#include "lib/io/views/html/sections.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

// Draws a change and its interval, on an axis from -`reach` to +`reach`.
Markup interval_picture(const words::ResultVerdict& judged, double reach) {
  if (!judged.change) return {};
  const auto across = [&](double change) {
    return 70 + 66 * std::clamp(change / reach, -1.0, 1.0);
  };
  return markup(R"(<svg class="interval {}" viewBox="0 0 140 16" aria-hidden="true">)"
                R"(<path class="boundary" d="M70 0V16"/><path d="M{:.1f} 8H{:.1f}"/>)"
                R"(<circle cx="{:.1f}" cy="8" r="4"/></svg>)",
                name_of(judged.verdict), across(judged.change->low), across(judged.change->high),
                across(judged.change->fraction()));
}

}  // namespace

Markup verdict_section(const words::Comparison& comparison) {
  double reach = 0.01;
  for (const words::ResultVerdict& judged : comparison.results) {
    if (judged.change) reach = std::max({reach, -judged.change->low, judged.change->high});
  }
  std::vector<words::ResultVerdict> verdicts = comparison.results;
  std::ranges::stable_sort(verdicts, std::greater{}, &words::ResultVerdict::verdict);
  Table table = verdict_table(verdicts, RowLabel::short_name);
  table.columns.push_back({.detail = true});
  for (Row& row : table.rows) row.emplace_back();
  const auto addition = [&](std::size_t row, std::size_t column) {
    // A phone hides the interval's column, so repeat its text under the change.
    if (table.columns[column].role == Role::value)
      return markup("<small>{}</small>", table.rows[row][column + 1]);
    return column + 1 == table.columns.size()
               ? interval_picture(verdicts[row], std::min(reach, 1.0))
               : Markup{};
  };
  Markup reasons;
  for (const words::ResultVerdict& judged : verdicts) {
    if (judged.reason.empty()) continue;
    reasons += markup(R"(<li class="{}"><b>{}</b>: {}</li>)", name_of(judged.verdict),
                      judged.id.text(), judged.reason);
  }
  return markup(
      "<div class=\"card verdict {0}\"><strong>{0}</strong><p>{1}</p><p "
      "class=\"about\">{2}</p></div>\n"
      "{3}<ul class=\"remarks\">{4}</ul>\n{5}",
      name_of(comparison.verdict()), comparison.summary, comparison.basis(),
      html_table(table, addition), reasons, html_list("remarks notes", comparison.remarks()));
}

}  // namespace cubeprobe::views
