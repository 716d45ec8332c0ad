// The files that benchmark trackers take.
#include "lib/base/json.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

struct Tracked {
  std::vector<const Result*> results;  // All are measured.
  std::vector<std::string> warnings;
};

// A tracker has no place for a fault or a doubt, and would take a doubted figure for a change.
Tracked tracked_in(const ExportInput& input) {
  Tracked tracked;
  for (const SeenFault& fault : faults_in(input.reports, input.comparison))
    tracked.warnings.push_back(fault.sentence());
  if (input.reports.empty()) return tracked;
  if (input.reports.size() > 1 && !input.comparison)
    tracked.warnings.push_back(newest_only_note(1, input.reports.size()));
  const Report& report = newest(input.reports);
  const Trust trust(report);
  std::vector<std::string> doubted;
  for (const Result& result : report.results) {
    if (result.figures() == nullptr || result.description.kind == ResultKind::sensor) continue;
    if (trust.doubts_of(result).empty()) {
      tracked.results.push_back(&result);
    } else {
      doubted.push_back(result.name());
    }
  }
  if (!doubted.empty()) {
    tracked.warnings.push_back(fmt::format("left out, since {}: {}",
                                           doubts_phrase(doubts_in(report)), some_of(doubted, 6)));
  }
  return tracked;
}

// Bencher's measure for a unit, and the factor that converts to it. Its two built-in measures are
// in nanoseconds and in operations per second.
std::pair<std::string, double> bencher_measure(const std::string& unit) {
  if (unit == "s") return {"latency", 1e9};
  return {unit == "B/s" ? "bandwidth" : "throughput", 1};
}

}  // namespace

Rendered render_bencher(const ExportInput& input, int version) {
  const Tracked tracked = tracked_in(input);
  Json json = Json::object();
  for (const Result* const result : tracked.results) {
    const auto [measure, factor] = bencher_measure(result->unit);
    const Json measures{{measure, {{"value", result->figures()->value() * factor}}}};
    json[result->id.text()] = version == 0 ? measures : Json::array({{{"measures", measures}}});
  }
  return {dump_json(json), tracked.warnings};
}

Rendered render_github_benchmark(const ExportInput& input, bool higher_is_better) {
  Tracked tracked = tracked_in(input);
  Json json = Json::array();
  for (const Result* const result : tracked.results) {
    if (result->higher_is_better != higher_is_better) continue;
    const Point& point = result->figures()->fastest;
    json.push_back(
        {{"name", result->id.text()},
         {"unit", result->unit},
         {"value", point.value},
         {"extra", fmt::format("{}, {}", counted(point.workers, "worker"), point.variant)}});
  }
  if (const std::size_t others = tracked.results.size() - json.size(); others > 0) {
    tracked.warnings.push_back(fmt::format("it holds one direction; github-benchmark{} has the {}",
                                           higher_is_better ? "-smaller" : "",
                                           counted(others, higher_is_better ? "time" : "rate")));
  }
  return {dump_json(json), tracked.warnings};
}

}  // namespace cubeprobe::views
