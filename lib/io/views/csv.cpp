// CSV output (RFC 4180), with a row for each result of each report.

#include <fmt/ranges.h>

#include "lib/base/text.hpp"
#include "lib/io/views/model/table.hpp"
#include "lib/io/views/output_formats.hpp"

namespace cubeprobe::views {
namespace {

// A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe leads.
std::string csv_text(std::string_view text) {
  const bool formula = trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  if (!formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos)
    return std::string(text);
  return fmt::format("\"{}{}\"", formula ? "'" : "", escaped(text, {{'"', "\"\""}}));
}

// The columns are a contract with the programs that read them, and their numbers are in base units.
Table csv_table(std::span<const Report> reports) {
  std::set<std::string> keys;
  for (const Report& report : reports) {
    for (const auto& [key, value] : report.labels) keys.insert(key);
  }
  Table table;
  for (const std::string& heading :
       split("created_at,host,id,status,unit,value,peak,spread,workers,saturating_workers,variant,"
             "busy,footprint_bytes,reason",
             ','))
    table.columns.push_back({heading});
  for (const std::string& key : keys) table.columns.push_back({"label_" + key});
  for (const Report& report : reports) {
    for (const Result& result : report.results) {
      Row& row = table.rows.emplace_back(Row{report.created_at, report.host, result.id.text(),
                                             std::string(name_of(result.status())), result.unit});
      if (const auto& figures = result.figures()) {
        row.insert(row.end(),
                   {fmt::to_string(figures->value()), fmt::to_string(figures->peak()),
                    figures->sampling.spread ? fmt::to_string(*figures->sampling.spread) : "",
                    fmt::to_string(figures->fastest.workers),
                    fmt::to_string(figures->saturating().workers), figures->fastest.variant,
                    fmt::to_string(figures->doubts.has(Doubt::busy))});
      }
      row.resize(table.columns.size() - keys.size() - 2);
      row.insert(row.end(), {fmt::to_string(result.footprint_bytes), result.reason()});
      for (const std::string& key : keys)
        row.push_back(report.labels.contains(key) ? report.labels.at(key) : "");
    }
  }
  return table;
}

std::string csv_of(const Table& table) {
  std::string text;
  for (const Column& column : table.columns)
    text += (text.empty() ? "" : ",") + csv_text(column.heading);
  for (const Row& row : table.rows) {
    for (const std::string& cell : row)
      text += (&cell == row.data() ? "\r\n" : ",") + csv_text(cell);
  }
  return text + "\r\n";
}

}  // namespace

std::string render_csv(const ExportInput& input) {
  return csv_of(csv_table(input.reports));
}

std::string diff_csv(const SideBySide& compared) {
  const auto number = [](std::optional<double> value) {
    return value ? fmt::to_string(*value) : "";
  };
  Table table{{{"id"}, {"unit"}, {"file"}, {"value"}, {"ratio"}}};
  for (const SharedResult& result : compared.results) {
    for (std::size_t side = 0; side < compared.sides.size(); ++side) {
      table.rows.push_back({result.id.text(), result.unit, compared.sides[side].name,
                            number(result.values[side]), number(result.ratios[side])});
    }
  }
  return csv_of(table);
}

}  // namespace cubeprobe::views
