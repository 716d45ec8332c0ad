
#include "lib/analysis/gate/verdicts.hpp"
#include "support/catch.hpp"
#include "support/reports.hpp"

namespace cubeprobe::gate {
namespace {

using Ending = std::pair<Verdict, std::size_t>;

// The verdict, and how many of the runs it took. Each takes a second.
Ending ending(const std::vector<Report>& runs, CheckOptions options, const Rules& rules = {}) {
  std::size_t taken = 0;
  const Bench bench = bench_of(
      report_of({}), taken, [&](std::optional<Seconds> /*limit*/) { return runs.at(taken - 1); });
  const Checked checked = check(reports_of({97, 103, 100, 97, 103, 100}), rules, options, bench);
  CHECK(checked.runs.size() == taken);
  return {checked.judgement.verdict(), taken};
}

std::optional<Seconds> measuring_limit(CheckOptions options) {
  std::size_t taken = 0;
  std::optional<Seconds> given;
  const Bench bench = bench_of(report_of({}), taken, [&](std::optional<Seconds> limit) {
    given = limit;
    return reports_of({100}).front();
  });
  check(reports_of({100}), {}, options, bench);
  return given;
}

TEST_CASE("a check measures once if all is well, and to its limit before it fails") {
  CHECK(ending(reports_of({99}), {2}) == Ending{Verdict::pass, 1});
  CHECK(ending(reports_of({50, 50, 50}), {2}) == Ending{Verdict::regression, 3});
  CHECK(ending(reports_of({50}), {0}) == Ending{Verdict::regression, 1});
  CHECK(ending(reports_of({50, 100, 100}), {2}) == Ending{Verdict::inconclusive, 3});
}

TEST_CASE("a drop that one run can't show, and three can, is measured again") {
  CHECK(ending(reports_of({90}), {0}) == Ending{Verdict::pass, 1});
  CHECK(ending(reports_of({90, 90, 90}), {2}) == Ending{Verdict::regression, 3});
  CHECK(ending(reports_of({90, 101}), {2}) == Ending{Verdict::pass, 2});
}

TEST_CASE("a check measures again only if that can bring it to detect enough") {
  CHECK(ending(reports_of({100, 100}), {2}, {.must_detect = 0.13}) == Ending{Verdict::pass, 2});
  CHECK(ending(reports_of({100}), {2}, {.must_detect = 0.05}) == Ending{Verdict::inconclusive, 1});
}

TEST_CASE("a busy run is repeated, and a wrong result is not") {
  std::vector<Report> runs = reports_of({100, 100, 100});
  figures_of(runs[0]).doubts.add(Doubt::busy);
  CHECK(ending(runs, {2}) == Ending{Verdict::pass, 3});
  for (Report& run : runs) figures_of(run).doubts.add(Doubt::busy);
  CHECK(ending(runs, {2}) == Ending{Verdict::inconclusive, 3});
  CHECK(ending(runs, {2, Seconds(1.9)}) == Ending{Verdict::inconclusive, 1});
  runs[0].results[0] = {.id = runs[0].results[0].id, .outcome = NoFigure{Cause::device_error}};
  CHECK(ending(runs, {2}) == Ending{Verdict::regression, 1});
}

TEST_CASE("the budget bounds the repeats, but leaves room to confirm a regression") {
  const auto slow = reports_of({50, 50, 50, 50, 50, 50});
  CHECK(ending(slow, {5, Seconds(4.5)}) == Ending{Verdict::regression, 4});
  CHECK(ending(slow, {5, Seconds(1)}) == Ending{Verdict::regression, 2});
  CHECK(measuring_limit({5, Seconds(1)}) == Seconds(0.5));
  CHECK(measuring_limit({0, Seconds(1)}) == Seconds(1));
}

}  // namespace
}  // namespace cubeprobe::gate
