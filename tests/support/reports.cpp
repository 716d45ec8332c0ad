#include "support/reports.hpp"

#include <array>

#include "lib/base/timestamp.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {

Report report_of(std::span<const double> values) {
  static const Machine machine = imagined_machine("pack:2 [numa(memory=68719476736)] core:4 pu:1");
  Report report{.version = "1.0",
                .created_at = "2026-01-01T00:00:00Z",
                .host = "node1",
                .devices = {{.id = "cpu",
                             .name = "Model A",
                             .fingerprint = "a",
                             .machine = machine,
                             .conditions = {.simd_features = {"avx2", "avx512f", "sse2"},
                                            .governor = "performance"}}},
                .config = {{"probe", std::vector<std::string>{"bandwidth"}}}};
  report.measure_time = Seconds(1);
  for (const double value : values) {
    const Point point{{0, 4}, "wide", value};
    report.results.push_back(
        {.id = {"cpu", "bandwidth", "r" + std::to_string(report.results.size())},
         .unit = "B/s",
         .description = {.named_by_case = true},
         .footprint_bytes = gib,
         .exceeds_cache = true,
         .outcome = Figures{.fastest = point, .sampling = {.count = 20, .span = Seconds(1)}}});
  }
  return report;
}

std::vector<Report> reports_of(std::initializer_list<double> values) {
  std::vector<Report> reports;
  for (const double value : values) reports.push_back(report_of(std::array{value}));
  return reports;
}

std::vector<Report> quiet_runs(std::size_t count, std::time_t apart) {
  std::vector<Report> runs;
  while (runs.size() < count) {
    const auto at = static_cast<std::time_t>(runs.size());
    runs.push_back(report_of(std::array{100 + 0.2 * static_cast<double>(at % 3)}));
    runs.back().created_at = format_timestamp(1'800'000'000 + at * apart);
  }
  return runs;
}

Figures& figures_of(Report& report, std::size_t result) {
  Figures* const figures = report.results.at(result).figures();
  if (figures == nullptr) throw std::logic_error("the result has no figures");
  return *figures;
}

}  // namespace cubeprobe
