// CSV output (RFC 4180), with a row for each result of each report. The columns are a contract with
// the programs that read them, so new ones go last. Numbers are in base units.
#include <algorithm>
#include <set>

#include "lib/base/text.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe::views {
namespace {

using Fields = std::vector<std::string>;

// A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe leads.
std::string csv_field(std::string_view raw) {
  std::string text = without_controls(raw);
  const bool formula = trim(text).find_first_of("=+-@") == 0 || text.starts_with('\t');
  if (!formula && text.find_first_of(",;\"\t\n") == std::string::npos) return text;
  return fmt::format("\"{}{}\"", formula ? "'" : "", escaped(text, {{'"', "\"\""}}));
}

std::string csv_line(Fields fields) {
  for (std::string& field : fields) field = csv_field(field);
  return joined(fields, ",") + "\r\n";
}

std::string csv_number(std::optional<double> value) {
  return value ? fmt::to_string(*value) : "";
}

std::string doubts_field(Doubts doubts) {
  std::vector<std::string_view> names;
  for (const Doubt doubt : all_doubts) {
    if (doubts.has(doubt)) names.push_back(doubt_names.at(static_cast<std::size_t>(doubt)));
  }
  return joined(names, " ");
}

std::string faults_field(std::span<const SeenFault> faults) {
  std::set<std::string> ids;
  for (const SeenFault& fault : faults) ids.insert(fault.finding.id);
  return joined(ids, " ");
}

// The columns from `id` to `reason`.
constexpr std::size_t result_columns = 12;

Fields result_fields(const Result& result, Doubts doubts) {
  Fields fields{result.id.text(), std::string(name_of(result.status())), result.unit};
  if (const Figures* const figures = result.figures()) {
    fields.insert(fields.end(),
                  {csv_number(figures->value()), csv_number(figures->peak()),
                   csv_number(figures->sampling.spread), fmt::to_string(figures->fastest.workers),
                   fmt::to_string(figures->saturating().workers), figures->fastest.variant,
                   fmt::to_string(doubts.has(Doubt::busy))});
  }
  fields.resize(result_columns - 2);
  fields.insert(fields.end(), {fmt::to_string(result.footprint_bytes), result.reason()});
  return fields;
}

// A report with a fault and no result gets a row all the same.
std::string report_rows(const Report& report, const std::set<std::string>& label_keys,
                        const std::string& faults) {
  const auto line = [&](Fields fields, Doubts doubts) {
    fields.insert(fields.begin(), {report.created_at, report.host});
    for (const std::string& key : label_keys)
      fields.push_back(report.labels.contains(key) ? report.labels.at(key) : "");
    fields.insert(fields.end(), {doubts_field(doubts), faults});
    return csv_line(fields);
  };
  if (report.results.empty() && !faults.empty()) return line(Fields(result_columns), {});
  const Trust trust(report);
  std::string text;
  for (const Result& result : report.results) {
    const Doubts doubts = trust.doubts_of(result);
    text += line(result_fields(result, doubts), doubts);
  }
  return text;
}

Doubts doubts_on_side(const SideBySide& compared, std::size_t side, const std::string& result) {
  Doubts doubts;
  for (const Caveat& caveat : compared.caveats) {
    if (caveat.side == side && std::ranges::count(caveat.results, result) > 0)
      doubts.add(caveat.doubts);
  }
  return doubts;
}

}  // namespace

Rendered render_csv(const ExportInput& input) {
  std::set<std::string> keys;
  for (const Report& report : input.reports) {
    for (const auto& [key, value] : report.labels) keys.insert(key);
  }
  Fields headings = split(
      "created_at,host,id,status,unit,value,peak,spread,workers,saturating_workers,variant,busy,"
      "footprint_bytes,reason",
      ',');
  for (const std::string& key : keys) headings.push_back("label_" + key);
  headings.insert(headings.end(), {"doubts", "faults"});
  std::string text = csv_line(headings);
  for (const Report& report : input.reports)
    text += report_rows(report, keys, faults_field(faults_in({&report, 1})));
  if (const auto& verdict = input.comparison; verdict && input.reports.empty()) {
    text += report_rows({.created_at = verdict->created_at, .host = verdict->host}, keys,
                        faults_field(faults_in({}, verdict)));
  }
  return {text};
}

Rendered diff_csv(const SideBySide& compared) {
  Fields faults;
  for (const Side& side : compared.sides) faults.push_back(faults_field(faults_in(side.reports)));
  std::string text = csv_line({"id", "unit", "file", "value", "ratio", "doubts", "faults"});
  for (const SharedResult& result : compared.results) {
    for (std::size_t at = 0; at < compared.sides.size(); ++at) {
      text += csv_line({result.id.text(), result.unit, compared.sides[at].name,
                        csv_number(result.values[at]), csv_number(result.ratios[at]),
                        doubts_field(doubts_on_side(compared, at, result.name)), faults[at]});
    }
  }
  for (std::size_t at = 0; compared.results.empty() && at < faults.size(); ++at) {
    if (!faults[at].empty())
      text += csv_line({"", "", compared.sides[at].name, "", "", "", faults[at]});
  }
  return {text};
}

}  // namespace cubeprobe::views
