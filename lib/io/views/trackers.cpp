#include "lib/io/views/trackers.hpp"

#include <algorithm>

#include "lib/analysis/observations/table.hpp"
#include "lib/base/json.hpp"
#include "lib/base/text.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

struct Tracked {
  const Result& result;
  const Figures& figures;
};

// A tracker has no way to mark a figure as doubtful, and would take it for a change.
bool is_trackable(const Report& report, const Result& result) {
  return Trust(report).doubts_of(result).empty() && result.description.kind != ResultKind::sensor;
}

std::vector<Tracked> tracked_results(const ExportInput& input) {
  std::vector<Tracked> found;
  if (input.reports.empty()) return found;
  const Report& report = newest(input.reports);
  for (const Result& result : report.results) {
    if (result.figures() && is_trackable(report, result))
      found.push_back({result, *result.figures()});
  }
  return found;
}

// Bencher's measure for a unit, and the factor that converts to it. Its two built-in measures are
// in nanoseconds and in operations per second.
std::pair<std::string, double> bencher_measure(const std::string& unit) {
  if (unit == "s") return {"latency", 1e9};
  return {unit == "B/s" ? "bandwidth" : "throughput", 1};
}

}  // namespace

template <int Version>
std::string render_bencher(const ExportInput& input) {
  Json json = Json::object();
  for (const auto& [result, figures] : tracked_results(input)) {
    const auto [measure, factor] = bencher_measure(result.unit);
    const Json measures{{measure, {{"value", figures.value() * factor}}}};
    json[result.id.text()] = Version == 0 ? measures : Json::array({{{"measures", measures}}});
  }
  return dump_json(json);
}

std::vector<std::string> tracker_omissions(const ExportInput& input) {
  if (input.reports.empty()) return {};
  std::vector<std::string> omissions;
  if (input.reports.size() > 1 && !input.comparison)
    omissions.push_back(
        fmt::format("it holds one run, the newest of the {}", input.reports.size()));
  const Report& report = newest(input.reports);
  std::vector<std::string> disturbed;
  for (const Result& result : report.results) {
    if (result.figures() && !Trust(report).doubts_of(result).empty())
      disturbed.push_back(result.name());
  }
  if (!disturbed.empty()) {
    omissions.push_back("left out, since " + doubts_phrase(doubts_in(report)) + ": " +
                        some_of(disturbed, 6));
  }
  return omissions;
}

template <bool HigherIsBetter>
std::string render_github_benchmark(const ExportInput& input) {
  Json json = Json::array();
  for (const auto& [result, figures] : tracked_results(input)) {
    if (result.higher_is_better != HigherIsBetter) continue;
    json.push_back({{"name", result.id.text()},
                    {"unit", result.unit},
                    {"value", figures.value()},
                    {"extra", fmt::format("{}, {}", counted(figures.fastest.workers, "worker"),
                                          figures.fastest.variant)}});
  }
  return dump_json(json);
}

template <bool HigherIsBetter>
std::vector<std::string> github_benchmark_omissions(const ExportInput& input) {
  std::vector<std::string> omissions = tracker_omissions(input);
  const auto others = static_cast<std::size_t>(std::ranges::count_if(
      tracked_results(input),
      [](const Tracked& each) { return each.result.higher_is_better != HigherIsBetter; }));
  if (others > 0) {
    omissions.push_back(fmt::format("it holds one direction; github-benchmark{} has the {}",
                                    HigherIsBetter ? "-smaller" : "",
                                    counted(others, HigherIsBetter ? "time" : "rate")));
  }
  return omissions;
}

template std::string render_bencher<0>(const ExportInput&);
template std::string render_bencher<1>(const ExportInput&);
template std::string render_github_benchmark<true>(const ExportInput&);
template std::string render_github_benchmark<false>(const ExportInput&);
template std::vector<std::string> github_benchmark_omissions<true>(const ExportInput&);
template std::vector<std::string> github_benchmark_omissions<false>(const ExportInput&);

}  // namespace cubeprobe::views
