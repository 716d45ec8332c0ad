#include "lib/io/views/terminal/terminal.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/text.hpp"
#include "lib/io/formats/migration.hpp"
#include "lib/io/views/layout/machine.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/io/views/layout/result_charts.hpp"
#include "lib/io/views/layout/result_tables.hpp"
#include "lib/io/views/terminal/charts.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::views {
namespace {

std::size_t widest_line(const std::string& text) {
  std::size_t widest = 0;
  for (std::size_t width = 0; const char byte : text) {
    if ((static_cast<unsigned char>(byte) & 0xc0U) != 0x80U) width = byte == '\n' ? 0 : width + 1;
    widest = std::max(widest, width);
  }
  return widest;
}

std::string report_text(const Report& report, const Style& style = {}) {
  return terminal_text(report_document(report), style);
}

std::string block_text(Block block) {
  Document document;
  document.add(std::move(block));
  return terminal_text(document);
}

// With each result described as in a saved report.
Report described(Report report) {
  for (Result& result : report.results)
    result.description = with_defaults(formats::description_from_id(result.id), result.id);
  return report;
}

Report large_report() {
  const Machine machine = imagined_machine("pack:2 numa:1 l3:12 core:8 pu:2");
  const auto point = [&](std::size_t workers, double rate) {
    return Point{cpu_ids(first_cpus(machine, workers)), "avx512/nt/8s/pf-nta", rate};
  };
  const Figures figures{
      .fastest = point(192, 7.41e11),
      .sampling = {.spread = 0.123},
      .scaling = Scaling{.shapes = {point(384, 7.3e11), point(192, 7.41e11), point(120, 7.1e11)},
                         .saturating = point(120, 7.1e11),
                         .saturation_reached = true,
                         .ordinary_stores = point(192, 5e11),
                         .plain_loop = point(144, 4.8e11)}};
  return described({.devices = {{.id = "cpu", .machine = machine}},
                    .results = {{.id = id_of("cpu/bandwidth/triad"),
                                 .unit = "B/s",
                                 .outcome = figures,
                                 .warnings = {"Busy."}},
                                {.id = id_of("cpu/reduce/sum"),
                                 .outcome = NoFigure{Cause::wrong_result, "wrong result"}}}});
}

TEST_CASE("a report of 384 CPUs fits in 80 columns, with its answer, failures and warnings") {
  const std::string text = report_text(large_report());
  CHECK(widest_line(text) <= 80);
  for (const char* part : {"741 GB/s", "±12.3%", "avx512/nt/8s/pf-nta", "at 120", "█",
                           "500 GB/s  with ordinary stores", "192 workers: CPUs 0,2,4",
                           "Failed: (sum) wrong result", "Warning: (triad) Busy."}) {
    CHECK_THAT(text, mentions(part));
  }
  CHECK_THAT(text, !mentions("\033"));
  CHECK_THAT(report_text(large_report(), {.colour = true}), mentions("\033[1m741 GB/s\033[0m"));
}

TEST_CASE("a report shows a plain loop's workers, how busy the machine was, and through what") {
  Report report = large_report();
  CHECK_THAT(report_text(report), mentions("480 GB/s  for a plain loop") && !mentions("Busy:"));
  figures_of(report).load = Load{12.5, 2, 0.25, 0, Interference::memory};
  CHECK_THAT(report_text(report), mentions("Busy: (triad) Up to 12.5 CPUs"));
  figures_of(report).load = Load{12.5, 2, 0.25, 0, Interference::hypervisor};
  CHECK_THAT(report_text(report), mentions("hypervisor took up to 25%"));
}

TEST_CASE("a topology of 384 CPUs fits in 80 columns") {
  const std::string text = terminal_text(topology_document(large_report().devices.front().machine));
  CHECK(widest_line(text) <= 80);
  CHECK_THAT(text, mentions("Cluster 23: 8 cores, CPUs 368-383"));
  CHECK_THAT(text, mentions("Placement order: 0 192 16 208"));
}

TEST_CASE("curves and matrices of any size fit in 80 columns") {
  const std::size_t count = GENERATE(2U, 12U, 13U, 32U, 64U, 73U, 80U);
  Figures figures{.fastest = {{0}, "random", 1e-7}};
  Series& series =
      figures.charts.series.emplace(Series{"small pages", {"working set", "B"}, {"latency", "s"}});
  Matrix& matrix = figures.charts.matrix.emplace(Matrix{{"CPU"}, {"CPU"}, "s"});
  for (unsigned at = 0; at < count; ++at) {
    series.points.push_back({8192 * std::pow(1.4, at), 1e-9 * (at + 1)});
    matrix.rows.ids.push_back(at * 100);
    matrix.values.emplace_back(count, 1e-7 * (at + 1)).at(at).reset();
  }
  matrix.columns.ids = matrix.rows.ids;
  Report report = large_report();
  report.results.assign(2,
                        {.id = id_of("cpu/latency/small-pages"), .unit = "s", .outcome = figures});
  const std::string text = report_text(described(report));
  CHECK(widest_line(text) <= 80);
  for (const char* part : {"small-pages by working set", "1.00 ns to", "8K", "░", "█"}) {
    CHECK_THAT(text, mentions(part));
  }
  // A larger matrix is drawn as the means of blocks, none of which is empty.
  if (count <= 64) CHECK_THAT(text, mentions("·"));
}

TEST_CASE("a matrix of near equals has one shade, and its legend has only measured figures") {
  Figures figures{.fastest = {{0}, "load-store", 1e-7}};
  figures.charts.matrix = {
      {"CPU", {0, 1}}, {"CPU", {0, 1}}, "s", false, {{{}, 1e-7}, {1.02e-7, {}}}};
  Report report = large_report();
  report.results = {{.id = id_of("cpu/core-to-core/latency"), .unit = "s", .outcome = figures}};
  CHECK_THAT(report_text(report), mentions("from ░ 100 ns to ░ 102 ns,"));
}

TEST_CASE("a matrix's figures stay apart and in one unit, however many digits they have") {
  const Matrix wide{
      {"node", {0, 1000}}, {"node", {0, 1000}}, "B/s", false, {{9e8, 2.5e11}, {2.5e11, 9e8}}};
  CHECK_THAT(shaded_matrix({"rates", wide}, {}),
             mentions("rates in MB/s") && mentions("    900░ 250000█"));
  const Matrix near{{"CPU", {0, 1}}, {"CPU", {0, 1}}, "s", false, {{{}, 9.8e-7}, {1.02e-6, {}}}};
  CHECK_THAT(shaded_matrix({"times", near}, {}), mentions("in ns") && mentions(" 1020░"));
}

TEST_CASE("a matrix of fractions keeps its figures, and one with no gaps mentions none") {
  const Matrix shares{{"node", {0}}, {"node", {0, 1}}, "%", false, {{0.5, 0.025}}};
  CHECK_THAT(shaded_matrix({"shares", shares}, {}),
             mentions(" 0.500█ 0.025░") && !mentions("not measured"));
}

TEST_CASE("a grid has every result, in whatever order they come") {
  std::vector<Result> results;
  for (const auto& [row, column] : {std::pair("a", "x"), {"b", "x"}, {"a", "y"}, {"a", "y"}}) {
    const Figures figures{.fastest = {.value = static_cast<double>(results.size() + 1)}};
    results.push_back(
        {.unit = "s", .description = {.row = row, .column = column}, .outcome = figures});
  }
  std::vector<std::vector<std::string>> texts;
  const Table grid = group_table(results, Depth::details);
  for (const Row& row : grid.rows) {
    texts.emplace_back();
    for (const Cell& cell : row) texts.back().push_back(cell.text);
  }
  CHECK(texts == decltype(texts){{"a", "1.00 s", "", "3.00 s", ""},
                                 {"b", "2.00 s", ""},
                                 {"a", "", "", "4.00 s", ""}});
}

TEST_CASE("series share a chart only if they share its axes") {
  const auto result = [](const char* across) {
    const Series series{"", {across}, {"rate", "B/s"}, {{1, 1}}};
    return Result{.id = id_of("cpu/a/b"), .outcome = Figures{.charts = {series}}};
  };
  CHECK(series_charts(std::vector{result("depth"), result("depth"), result("stride")}, {}).size() ==
        2);
}

TEST_CASE("a table too wide even for its first heading loses a column of details") {
  const Table table{{{"result"}, {"more", Role::text, true}, {"value"}},
                    {{"a", std::string(70, 'x'), "1"}}};
  CHECK(block_text(table) == "result  value\na       1\n");
}

TEST_CASE("a matrix too large to draw is shown as the means of its blocks") {
  const Matrix matrix{{"CPU", {0, 1, 2}},
                      {"CPU", {0, 1, 2}},
                      "s",
                      false,
                      {{{}, 1.0, 5.0}, {3.0, {}, 7.0}, {{}, {}, {}}}};
  const HeatMap map(matrix, 2);
  CHECK(map.matrix().columns.ids == std::vector<unsigned>{0, 2});
  CHECK(map.matrix().values == decltype(matrix.values){{2.0, 6.0}, {{}, {}}});
  CHECK(map.caveat() == ", means of 2 by 2");
}

TEST_CASE("a label that would make a table too wide gets a line of its own") {
  const std::string label(78, 'x');
  CHECK(block_text(Table{{{}, {}}, {{"short", "one"}, {label, "two"}}}) ==
        "short  one\n" + label + "\n       two\n");
}

}  // namespace
}  // namespace cubeprobe::views
