// The results that the gate leaves unjudged, and those that it judges all the same.
#include <array>
#include <functional>

#include "lib/analysis/gate/verdicts.hpp"
#include "lib/report/trust.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::gate {
namespace {

using ReportEdit = std::function<void(Report&)>;

// Runs of two results, of which the second is always about 100.
std::vector<Report> runs_of_two(std::size_t count, double first, const ReportEdit& edit = {}) {
  std::vector<Report> runs;
  for (std::size_t run = 0; run < count; ++run) {
    const double noise = 1 + 0.005 * static_cast<double>(run % 3);
    runs.push_back(report_of(std::array{first * noise, 100 * noise}));
    if (edit) edit(runs.back());
  }
  return runs;
}

void raise_first_version(Report& report) {
  report.results[0].version = 2;
}

TEST_CASE("a result of another version is named and not judged, and the rest still are") {
  const std::vector<Report> old = runs_of_two(6, 100);
  std::vector<Report> now = runs_of_two(1, 10, raise_first_version);
  const words::Comparison comparison = worded(old, now, {});
  CHECK(comparison.verdict() == Verdict::pass);
  REQUIRE(comparison.record_again.size() == 1);
  CHECK(comparison.record_again.front().id == id_of("cpu/bandwidth/r0"));
  CHECK(comparison.summary == "No regression in 1 result; 1 to record again.");
  REQUIRE(comparison.remarks().size() == 1);
  CHECK_THAT(comparison.remarks().front(), mentions("r0") && mentions("cubeprobe baseline"));

  now[0].results[0].outcome = NoFigure{Cause::not_applicable};
  CHECK(worded(old, now, {}).verdict() == Verdict::pass);
  now[0].results[0].outcome = NoFigure{Cause::device_error};
  CHECK(worded(old, now, {}).verdict() == Verdict::regression);

  now = runs_of_two(1, 10, raise_first_version);
  figures_of(now[0], 1).fastest.value /= 2;
  CHECK(worded(old, now, {}).verdict() == Verdict::regression);
  now[0].results[1].version = 2;
  CHECK(worded(old, now, {}).verdict() == Verdict::not_comparable);
}

TEST_CASE("a baseline that was extended judges each version by its own runs") {
  std::vector<Report> baseline = runs_of_two(6, 10, raise_first_version);
  for (Report& old : runs_of_two(20, 100)) {
    figures_of(old).fastest.variant = "former";
    baseline.push_back(std::move(old));
  }
  const words::Comparison comparison =
      worded(baseline, runs_of_two(1, 10, raise_first_version), {});
  CHECK(comparison.verdict() == Verdict::pass);
  CHECK(comparison.record_again.empty());
  CHECK(present(comparison.results.at(0).change).baseline_runs == 6);
  CHECK(present(comparison.results.at(1).change).baseline_runs == 26);
  CHECK(worded(baseline, runs_of_two(1, 5, raise_first_version), {}).verdict() ==
        Verdict::regression);
  CHECK(worded(baseline, runs_of_two(1, 50), {}).verdict() == Verdict::regression);

  const std::vector<Run> runs = runs_of(baseline);
  CHECK(typical_run(addresses_of(runs)).results[0].version == 2);
  CHECK(sensitivities(baseline, 1).at(0).runs == 6);

  std::vector<Report> mixed = runs_of_two(2, 10);
  raise_first_version(mixed.back());
  CHECK(worded(baseline, mixed, {}).verdict() == Verdict::pass);
}

TEST_CASE("a skip that says nothing of the hardware is inconclusive, and hides no regression") {
  std::vector<Report> now = runs_of_two(1, 100, [](Report& report) {
    report.results[0] = {.id = report.results[0].id,
                         .outcome = NoFigure{Cause::withheld, "node 1 is full"}};
  });
  const words::Comparison comparison = worded(runs_of_two(6, 100), now, {});
  CHECK(comparison.verdict() == Verdict::inconclusive);
  CHECK_THAT(comparison.results.at(0).reason, mentions("node 1 is full"));
  CHECK(worded(now, now, {}).verdict() == Verdict::pass);
  figures_of(now[0], 1).fastest.value /= 2;
  CHECK(worded(runs_of_two(6, 100), now, {}).verdict() == Verdict::regression);
}

TEST_CASE("a figure with pages on the wrong node is never a regression, nor part of a baseline") {
  const auto remote = [](double share) {
    return [share](Report& report) {
      figures_of(report).pages.remote = share;
      figures_of(report).doubts = evident_doubts(figures_of(report));
    };
  };
  const std::vector<Report> baseline = runs_of_two(6, 100);
  const words::Comparison comparison = worded(baseline, runs_of_two(3, 50, remote(0.45)), {});
  CHECK(comparison.verdict() == Verdict::inconclusive);
  CHECK_THAT(comparison.results.at(0).reason, mentions("45%"));
  CHECK(worded(baseline, runs_of_two(3, 50, remote(0.01)), {}).verdict() == Verdict::regression);
  CHECK(worded(runs_of_two(6, 50, remote(0.45)), runs_of_two(1, 50), {}).verdict() ==
        Verdict::inconclusive);

  std::vector<Report> once = runs_of_two(3, 100);
  once[0] = runs_of_two(1, 50, remote(0.45)).front();
  CHECK(worded(baseline, once, {}).verdict() == Verdict::pass);
}

TEST_CASE("a figure without the huge pages that the baseline had is never a regression") {
  const auto huge = [](std::optional<double> own, double on_device) {
    return [=](Report& report) {
      figures_of(report).pages.huge = own;
      figures_of(report, 1).pages.huge = own ? std::optional(0.0) : std::nullopt;
      report.devices.front().huge_page_share = on_device;
    };
  };
  const auto verdicts = [](const ReportEdit& before, const ReportEdit& now) {
    const words::Comparison comparison =
        worded(runs_of_two(6, 100, before), runs_of_two(1, 50, now), {});
    return std::pair(comparison.results.at(0).verdict, comparison.results.at(1).verdict);
  };
  CHECK(verdicts(huge(1, 1), huge(0.2, 0.2)) == std::pair(Verdict::inconclusive, Verdict::pass));
  CHECK(verdicts(huge(1, 1), huge(0.97, 0.97)).first == Verdict::regression);
  CHECK(verdicts(huge(0, 0), huge(0, 0)).first == Verdict::regression);
  // A baseline of the first release has only the device's share.
  CHECK(verdicts(huge({}, 1), huge(0.2, 0.2)).first == Verdict::inconclusive);
  CHECK(verdicts(huge({}, 1), huge(1, 1)) == std::pair(Verdict::regression, Verdict::pass));
}

TEST_CASE("a core-bound result is judged while others are busy only through memory") {
  const auto verdict = [](bool core_bound, std::optional<Load> load) {
    const auto edit = [&](Report& report) {
      report.results[0].core_bound = core_bound;
      figures_of(report, 1).doubts.add(Doubt::busy);
      figures_of(report, 1).load = load;
    };
    return worded(runs_of_two(6, 100), runs_of_two(3, 50, edit), {}).verdict();
  };
  CHECK(verdict(true, Load{.through = Interference::memory}) == Verdict::regression);
  CHECK(verdict(false, Load{.through = Interference::memory}) == Verdict::inconclusive);
  CHECK(verdict(true, Load{.through = Interference::cores}) == Verdict::inconclusive);
  CHECK(verdict(true, std::nullopt) == Verdict::inconclusive);
}

TEST_CASE("arrays of another size are the same work, if both exceed the caches") {
  std::vector<Report> now = runs_of_two(1, 100);
  now[0].results[0].footprint_bytes *= 4;

  CHECK(worded(runs_of_two(6, 100), now, {}).verdict() == Verdict::pass);
  now[0].results[0].exceeds_cache = false;
  CHECK(worded(runs_of_two(6, 100), now, {}).verdict() == Verdict::not_comparable);
}

}  // namespace
}  // namespace cubeprobe::gate
