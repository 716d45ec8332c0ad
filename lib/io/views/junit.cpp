// JUnit XML: a test for each result of the verdict and one for the machine, or a suite per report.
// Each fault is a failed test of its own.
#include <algorithm>
#include <array>

#include "lib/base/text.hpp"
#include "lib/io/views/html/markup.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

enum class Outcome { passed, failure, error, skipped };

struct TestCase {
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string reason;
  std::string output;
};

struct TestSuite {
  std::string name;
  std::string host;
  std::string created_at;
  double seconds = 0;
  std::map<std::string, std::string> properties;
  std::vector<TestCase> cases;
};

// The reason appears twice, since some readers show only the attribute and others only the text.
Markup case_xml(const TestSuite& suite, const TestCase& test) {
  constexpr std::array elements{"", "failure", "error", "skipped"};
  Markup body;
  if (test.outcome != Outcome::passed) {
    body += markup(R"(<{0} message="{1}">{1}</{0}>)",
                   elements.at(static_cast<std::size_t>(test.outcome)), test.reason);
  }
  if (!test.output.empty()) body += markup("<system-out>{}</system-out>", test.output);
  return markup("    <testcase classname=\"{}.{}\" name=\"{}\" time=\"0\">{}</testcase>\n",
                suite.name, suite.host, test.name, body);
}

Markup suite_xml(const TestSuite& suite) {
  const auto count = [&](Outcome outcome) {
    return std::ranges::count(suite.cases, outcome, &TestCase::outcome);
  };
  // The JUnit schema's timestamp has no time zone.
  Markup xml = markup(
      "  <testsuite name=\"{}\" hostname=\"{}\" timestamp=\"{:.19}\" time=\"{:.3f}\" tests=\"{}\" "
      "failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n    <properties>\n",
      suite.name, suite.host, suite.created_at, suite.seconds, suite.cases.size(),
      count(Outcome::failure), count(Outcome::error), count(Outcome::skipped));
  for (const auto& [key, value] : suite.properties) {
    xml += markup("      <property name=\"{}\" value=\"{}\"/>\n", key, value);
  }
  xml += markup("    </properties>\n");
  for (const TestCase& test : suite.cases) xml += case_xml(suite, test);
  return xml += markup("  </testsuite>\n");
}

// A failure for each fault.
void add_faults(TestSuite& suite, std::span<const SeenFault> faults) {
  for (const SeenFault& fault : faults) {
    suite.cases.push_back(
        {"fault/" + fault.finding.id, Outcome::failure, fault.sentence(), fault.finding.advice});
  }
}

// A doubted figure is no pass.
TestCase case_of(const Result& result, Doubts doubts) {
  constexpr std::array outcomes{Outcome::passed, Outcome::skipped, Outcome::failure};
  std::vector<std::string> lines = result.warnings;
  if (const Figures* const figures = result.figures())
    lines.insert(lines.begin(), format_rate(figures->value(), result.unit));
  if (!doubts.empty()) {
    return {result.id.text(), Outcome::skipped, "in doubt, since " + doubts_phrase(doubts),
            joined(lines, "\n")};
  }
  return {result.id.text(), outcomes.at(static_cast<std::size_t>(result.status())), result.reason(),
          joined(lines, "\n")};
}

TestSuite suite_of(const Report& report) {
  TestSuite suite{"cubeprobe.sweep", report.host, report.created_at, report.duration().count(),
                  report.labels};
  const Trust trust(report);
  for (const Result& result : report.results)
    suite.cases.push_back(case_of(result, trust.doubts_of(result)));
  add_faults(suite, faults_in({&report, 1}));
  if (const HealthSummary health = health_of(report); is_soak(report) && !health.conclusive)
    suite.cases.push_back({"soak", Outcome::error, health.sentence});
  return suite;
}

std::string figures_text(const words::ResultVerdict& judged) {
  const auto& change = judged.change;
  if (!change) return judged.value ? format_rate(*judged.value, judged.unit) : "";
  return fmt::format(
      "{}, was {}: {} ({} to {}); it detects {}.", format_rate(change->candidate, judged.unit),
      format_rate(change->baseline, judged.unit), format_change(change->fraction()),
      format_change(change->low), format_change(change->high), format_percent(change->detectable));
}

TestSuite suite_of(const words::Comparison& comparison, std::span<const Report> reports) {
  const auto outcome = [&](gate::Verdict verdict) {
    if (verdict == gate::Verdict::pass) return Outcome::passed;
    if (verdict == gate::Verdict::regression) return Outcome::failure;
    return comparison.accepts(verdict) ? Outcome::skipped : Outcome::error;
  };
  TestSuite suite{"cubeprobe.check", comparison.host, comparison.created_at};
  if (!reports.empty()) suite.properties = newest(reports).labels;
  for (const Report& report : reports) suite.seconds += report.duration().count();
  const std::vector<std::string> remarks = comparison.remarks();
  const gate::Verdict whole = comparison.machine_verdict;
  suite.cases.push_back({"machine", outcome(whole),
                         fmt::format("{}: {}", name_of(whole), comparison.summary),
                         joined(remarks, "\n")});
  for (const words::ResultVerdict& judged : comparison.results) {
    const std::string figures = figures_text(judged);
    suite.cases.push_back({judged.id.text(), outcome(judged.verdict),
                           std::string(trim(fmt::format("{}: {} {}", name_of(judged.verdict),
                                                        judged.reason, figures))),
                           figures});
  }
  add_faults(suite, faults_in(reports, comparison));
  return suite;
}

}  // namespace

Rendered render_junit(const ExportInput& input) {
  Markup xml = markup("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
  if (input.comparison) {
    xml += suite_xml(suite_of(*input.comparison, input.reports));
  } else {
    for (const Report& report : input.reports) xml += suite_xml(suite_of(report));
  }
  return {xml.source + "</testsuites>\n"};
}

}  // namespace cubeprobe::views
