// What must hold of every format, and of the terminal.
#include "lib/analysis/fleet/inventory.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/io/views/terminal/terminal.hpp"
#include "support/catch.hpp"
#include "support/reports.hpp"

namespace cubeprobe::views {
namespace {

// The answer in each format that has its topic, by name. A format's warnings follow its text.
std::map<std::string, std::string> in_every_format(const Answer& answer) {
  std::vector<std::string> words =
      split(escaped(terminal_text(document_of(answer, Room::screen)), {{'\n', " "}}), ' ');
  std::erase(words, "");
  std::map<std::string, std::string> texts{{"terminal", joined(words, " ")}};
  for (const Format& format : all_formats()) {
    if (!format.has(static_cast<Topic>(answer.index()))) continue;
    const Rendered made = format.render(answer);
    texts[format.name] = made.text + joined(made.warnings, "\n");
  }
  return texts;
}

// It has a fault that doesn't decide a verdict or a node's status.
Report with_failing_memory(Report report) {
  Platform& platform = report.devices.front().platform.emplace();
  platform.counts.corrected_errors = 0;
  platform.counts_after = EventCounts{.corrected_errors = 1000};
  return report;
}

Report as_soak(Report report) {
  report.config["duration"] = std::string("1s");
  return report;
}

ExportInput verdict_on(const std::vector<Report>& candidates) {
  return {candidates, words::of(gate::judge(quiet_runs(10, 3600), candidates, {}))};
}

fleet::Fleet fleet_of(std::vector<Report> reports) {
  fleet::FleetInventory inventory;
  for (std::size_t at = 0; Report& report : reports) {
    report.host += std::to_string(at++);
    inventory.add(fleet::node_of(report));
  }
  return inventory.judge({.now = 1'900'000'000});
}

// Each kind of answer that can hold the oldest of these runs.
std::map<std::string, Answer> answers_with_oldest_of(const std::vector<Report>& runs) {
  Report bare = runs.front();
  bare.results.clear();
  const Side other{"other", quiet_runs(1, 0)};
  return {{"one report", ExportInput{{runs.front()}}},
          {"a report with no result", ExportInput{{bare}}},
          {"a soak", ExportInput{{as_soak(runs.front())}}},
          {"many reports", ExportInput{runs}},
          {"a verdict", verdict_on({runs.front()})},
          {"a verdict on many", verdict_on(runs)},
          {"a diff", side_by_side({other, {"own", {runs.front()}}})},
          {"a diff of many", side_by_side({other, {"own", runs}})},
          {"a diff with nothing in common", side_by_side({other, {"own", {bare}}})},
          {"a fleet", fleet_of(runs)}};
}

TEST_CASE("no format hides a fault, even of an older run, and none makes one up") {
  const bool faulty = GENERATE(false, true);
  std::vector<Report> runs = quiet_runs(6, 3600);
  const Finding fault = health::findings_of(with_failing_memory(runs.front())).front();
  REQUIRE(fault.severity == Severity::fault);
  if (faulty) runs.front() = with_failing_memory(runs.front());
  for (const auto& [kind, answer] : answers_with_oldest_of(runs)) {
    for (const auto& [format, text] : in_every_format(answer)) {
      CAPTURE(kind, format, text);
      const bool named =
          text.find(fault.message) != std::string::npos || text.find(fault.id) != std::string::npos;
      CHECK(named == faulty);
      if (format == "junit" && faulty) CHECK_THAT(text, mentions("<failure message=\"node1 had a"));
    }
  }
}

TEST_CASE("a verdict that has no report still shows its fault in every format") {
  ExportInput input = verdict_on({as_soak(with_failing_memory(quiet_runs(1, 0).front()))});
  input.reports.clear();
  for (const auto& [format, text] : in_every_format(input)) {
    CAPTURE(format);
    CHECK_THAT(text, mentions("ECC corrected errors") || mentions("corrected-memory-errors"));
  }
}

TEST_CASE("a node that is ok and has a fault is among those to look at") {
  std::vector<Report> runs = quiet_runs(6, 3600);
  runs.front() = with_failing_memory(runs.front());
  const fleet::Fleet fleet = fleet_of(runs);
  REQUIRE(fleet.verdict() == gate::Verdict::pass);
  CHECK_THAT(in_every_format(fleet).at("terminal"),
             mentions("A fault was found on 1 of those") && mentions("node10 ok it has a fault"));
}

TEST_CASE("no format takes a doubted figure for proof of health") {
  const Doubt doubt = GENERATE(from_range(all_doubts));
  const std::string name(doubt_names.at(static_cast<std::size_t>(doubt)));
  CAPTURE(name);
  Report report = as_soak(report_of(std::array{100.0}));
  CHECK_THAT(in_every_format(ExportInput{{report}}).at("junit"),
             mentions(R"(failures="0" errors="0" skipped="0")"));
  figures_of(report).doubts.add(doubt);
  const auto texts = in_every_format(ExportInput{{report}});
  for (const char* format : {"terminal", "html", "markdown", "junit"})
    CHECK_THAT(texts.at(format), mentions("could be hidden") && mentions("soak is inconclusive"));
  CHECK_THAT(texts.at("html"), !mentions("banner good"));
  CHECK_THAT(texts.at("junit"), mentions(R"(errors="1" skipped="1")"));
  CHECK_THAT(texts.at("csv"),
             mentions(",busy,footprint_bytes,reason,doubts,faults\r\n") &&
                 mentions(fmt::format(",{},1073741824,,{},\r\n", doubt == Doubt::busy, name)));
  for (const std::string& line : split(texts.at("prometheus"), '\n')) {
    if (line.starts_with("cubeprobe_result_doubt"))
      CHECK(line.ends_with(" 1") == (line.find("doubt=\"" + name) != std::string::npos));
  }
  CHECK_THAT(texts.at("prometheus"),
             mentions("doubt=\"" + name) && mentions("findings_conclusive{host=\"node1\"} 0"));
  for (const char* format : {"bencher", "bencher-v1", "github-benchmark"})
    CHECK_THAT(texts.at(format), mentions("left out") && !mentions("cpu/bandwidth/r0"));
}

TEST_CASE("a soak with a withheld result is no clean pass") {
  Report report = as_soak(report_of(std::array{100.0, 100.0}));
  report.results.back().outcome = NoFigure{Cause::withheld, "no room"};
  const auto texts = in_every_format(ExportInput{{report}});
  CHECK_THAT(texts.at("junit"), mentions(R"(errors="1")"));
  CHECK_THAT(texts.at("terminal"), mentions("The soak is inconclusive."));
}

TEST_CASE("a figure shares the doubt of a machine that stayed busy") {
  Report report = report_of(std::array{100.0, 100.0});
  figures_of(report, 1).doubts.add(Doubt::busy);
  const auto texts = in_every_format(ExportInput{{report}});
  CHECK_THAT(texts.at("csv"), !mentions(",false,"));
  CHECK_THAT(texts.at("junit"), mentions(R"(skipped="2")"));
}

TEST_CASE("each format either has every run, or says that it shows only the newest") {
  const std::vector<Report> runs = quiet_runs(6, 3600);
  for (const auto& [format, text] : in_every_format(ExportInput{runs})) {
    CAPTURE(format);
    if (format == "json" || format == "csv" || format == "junit") {
      for (const Report& run : runs) CHECK_THAT(text, mentions(run.created_at.substr(0, 19)));
    } else {
      CHECK_THAT(text, mentions("only the newest of 6 runs"));
    }
  }
  for (const auto& [format, text] : in_every_format(ExportInput{{runs.front()}}))
    CHECK_THAT(text, !mentions("only the newest"));
}

TEST_CASE("no format passes on a control character") {
  const std::string control = GENERATE("\x1b", "\a", "\b", "\r", "\x7f", "\xc2\x9b");
  const std::string nasty = "a" + control + "z";
  std::vector<Report> runs = quiet_runs(6, 3600);
  for (Report& run : runs) {
    run.host = run.devices.front().name = figures_of(run).fastest.variant = nasty;
    run.labels = {{nasty, nasty}};
    run.results.front().warnings = {nasty};
    run.results.front().id.name = run.results.front().description.row = nasty;
  }
  for (const auto& [kind, answer] : answers_with_oldest_of(runs)) {
    for (const auto& [format, text] : in_every_format(answer)) {
      CAPTURE(kind, format);
      CHECK_THAT(text, !mentions(nasty));
    }
  }
}

TEST_CASE("a gradual change is drawn as a stretch, and a step as a line") {
  ExportInput input{quiet_runs(20, 3600)};
  const ResultStep fall{quantity_of(input.reports.front().results.front()), 100, 75};
  input.steps = {{.first_run = &input.reports[5], .results = {fall}}};
  const Format& html = format_named("html");
  CHECK_THAT(html.reports(input).text, mentions(">1: -25%<") && !mentions("class=\"stretch\""));
  input.steps.front().last_run = &input.reports[15];
  CHECK_THAT(html.reports(input).text, mentions(">1: -25% gradually<") &&
                                           mentions("class=\"stretch\"") &&
                                           !mentions("class=\"boundary\""));
}

}  // namespace
}  // namespace cubeprobe::views
