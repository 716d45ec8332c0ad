// The gate on the noise of real cloud guests, and on baselines that could mislead it.
#include <random>

#include "lib/analysis/gate/learning.hpp"
#include "lib/analysis/gate/verdicts.hpp"
#include "lib/base/files.hpp"
#include "lib/base/stats/steps.hpp"
#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::gate {
namespace {

struct CloudRun {
  std::string guest;
  std::time_t time = 0;
  std::array<double, 2> rates{};  // Read and triad.
};

std::vector<CloudRun> cloud_runs(const std::string& name) {
  const auto lines =
      split(read_system_file(real_topologies() / "../real/cloud-noise" / name), '\n');
  const std::vector<std::string> heading = split(lines.front(), ',');
  std::vector<CloudRun> runs;
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = split(line, ',');
    const auto cell = [&](const char* column) {
      return cells.at(
          static_cast<std::size_t>(std::ranges::find(heading, column) - heading.begin()));
    };
    runs.push_back({cell("guest"),
                    parse_timestamp(cell("time")),
                    {std::stod(cell("read")), std::stod(cell("triad"))}});
  }
  return runs;
}

void set_run(Report& report, const CloudRun& run, double share = 1) {
  report.host = run.guest;
  report.created_at = format_timestamp(run.time);
  for (std::size_t at = 0; at < 2; ++at)
    figures_of(report, at).fastest.value = run.rates.at(at) * share;
}

bool is_healthy(const CloudRun& run, const std::array<double, 2>& medians) {
  return std::abs(run.rates[0] / medians[0] - 1) <= 0.05 &&
         std::abs(run.rates[1] / medians[1] - 1) <= 0.05;
}

std::array<double, 2> medians_of(std::span<const CloudRun> runs) {
  std::array<double, 2> medians{};
  for (std::size_t at = 0; at < 2; ++at) {
    std::vector<double> values;
    for (const CloudRun& run : runs) values.push_back(run.rates.at(at));
    medians.at(at) = stats::quantile(values, 0.5);
  }
  return medians;
}

// Counts how often a healthy run, and the same run after a drop, is called a regression.
struct Replay {
  double drop = 0;
  double trials = 0;
  double false_alarms = 0;
  double caught = 0;

  void add(std::span<const Report> baseline, const CloudRun& run) {
    std::array candidate{baseline.front()};
    ++trials;
    for (const bool dropped : {false, true}) {
      set_run(candidate[0], run, dropped ? 1 - drop : 1);
      if (judge(baseline, candidate, {}).verdict() == Verdict::regression)
        ++(dropped ? caught : false_alarms);
    }
  }
};

TEST_CASE("against fresh cloud guests, more reports catch a smaller drop", "[simulated]") {
  const std::vector<CloudRun> runs = cloud_runs("fresh-guests.csv");
  if (runs.empty()) SKIP("the checkout has no measurements of cloud guests");
  const auto medians = medians_of(runs);
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (const auto& [reports, drop, most_false, least_caught] :
       {std::tuple(10U, 0.2, 0.01, 0.97), std::tuple(30U, 0.1, 0.005, 0.85),
        std::tuple(100U, 0.1, 0.005, 0.95)}) {
    std::vector baseline(reports, report_of(std::array{1.0, 1.0}));
    Replay replay{drop};
    while (replay.trials < 1000) {
      for (Report& report : baseline) set_run(report, runs[random() % runs.size()]);
      const CloudRun& run = runs[random() % runs.size()];
      if (is_healthy(run, medians)) replay.add(baseline, run);
    }
    CAPTURE(reports);
    CHECK(replay.false_alarms / replay.trials <= most_false);
    CHECK(replay.caught / replay.trials >= least_caught);
  }
}

std::vector<std::vector<CloudRun>> long_lived_guests() {
  std::map<std::string, std::vector<CloudRun>> by_guest;
  for (const CloudRun& run : cloud_runs("same-guests.csv")) by_guest[run.guest].push_back(run);
  std::vector<std::vector<CloudRun>> guests;
  for (auto& [name, runs] : by_guest) {
    std::ranges::sort(runs, {}, &CloudRun::time);
    guests.push_back(runs);
  }
  return guests;
}

TEST_CASE("against its last month, a long-lived guest's drop of 10% is caught", "[simulated]") {
  const auto guests = long_lived_guests();
  if (guests.empty()) SKIP("the checkout has no measurements of cloud guests");
  constexpr std::time_t month = 30L * 24 * 3600;
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  std::vector baseline(100, report_of(std::array{1.0, 1.0}));
  Replay replay{0.1};
  while (replay.trials < 500) {
    const std::vector<CloudRun>& runs = guests[random() % guests.size()];
    const auto now = runs.begin() + static_cast<std::ptrdiff_t>(random() % runs.size());
    const auto first = std::ranges::lower_bound(runs, now->time - month, {}, &CloudRun::time);
    std::vector<CloudRun> chosen;
    std::sample(first, now, std::back_inserter(chosen), baseline.size(), random);
    if (chosen.size() < baseline.size() || !is_healthy(*now, medians_of(chosen))) continue;
    for (std::size_t at = 0; at < chosen.size(); ++at) set_run(baseline[at], chosen[at]);
    replay.add(baseline, *now);
  }
  CHECK(replay.false_alarms / replay.trials <= 0.005);
  CHECK(replay.caught / replay.trials >= 0.95);
}

TEST_CASE("a step of 10% in a real guest's series is found, and few others are", "[simulated]") {
  const auto guests = long_lived_guests();
  if (guests.empty()) SKIP("the checkout has no measurements of cloud guests");
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  int found = 0;
  int others = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const std::vector<CloudRun>& runs = guests[random() % guests.size()];
    const std::size_t planted = 20 + random() % 160;
    std::vector<double> values;
    for (const CloudRun& run : std::span(runs).subspan(random() % (runs.size() - 200), 200))
      values.push_back(run.rates[0] * (values.size() < planted ? 1 : 0.9));
    for (const stats::Step& step : stats::find_steps(values, 0.05))
      ++(step.first + 2 >= planted && step.first <= planted + 2 ? found : others);
  }
  CHECK(found >= 194);
  CHECK(others <= 15);
}

double detects_against(std::span<const Report> baseline) {
  return present(judge(baseline, reports_of({100}), {}).results.at(0).change).detectable;
}

TEST_CASE("quiet runs in a row promise less than the same runs over days") {
  CHECK(detects_against(quiet_runs(3, 5)) > 0.15);
  CHECK(detects_against(quiet_runs(10, 5)) > 0.07);
  std::vector<Report> in_one_second = quiet_runs(5, 0);
  for (Report& run : in_one_second) run.measure_time = Seconds(0.15);
  CHECK(detects_against(in_one_second) > 0.07);
  CHECK(detects_against(quiet_runs(10, 86400)) == Approx(0.05));
}

TEST_CASE("one bad report doesn't spoil a baseline") {
  std::vector<Report> baseline = quiet_runs(10, 86400);
  baseline.push_back(reports_of({50}).front());
  CHECK(judge(baseline, reports_of({70}), {}).verdict() == Verdict::regression);
  CHECK(sensitivities(baseline, 1).at(0).outliers == 1);

  std::vector halved = reports_of({100});
  halved.front().devices.front().machine.topology.memory /= 2;
  baseline.back() = halved.front();
  baseline.back().host = "other";
  for (const char* const host : {"node1", "new"}) {
    halved.front().host = host;
    CHECK_FALSE(judge(baseline, halved, {}).shortfalls.lost.empty());
  }
  // Several reports of a smaller size make it a size of its own, but not for a host that had more.
  baseline.insert(baseline.end(), 4, baseline.back());
  CHECK(judge(baseline, halved, {}).shortfalls.lost.empty());
  halved.front().host = "node1";
  CHECK_FALSE(judge(baseline, halved, {}).shortfalls.lost.empty());
}

void learn_from(std::vector<Report>& history, const Report& run) {
  const Lesson lesson = lesson_from(history, run, {});
  if (lesson.drift) return;
  if (lesson.forgotten != nullptr)
    history.erase(history.begin() + (lesson.forgotten - history.data()));
  history.push_back(run);
}

TEST_CASE("a baseline doesn't follow a slow decline") {
  std::vector<Report> history = quiet_runs(10, 86400);
  CHECK_FALSE(objection_to(history, reports_of({99, 100, 98}), {}));
  CHECK(objection_to(history, reports_of({56, 57, 55}), {}));
  double value = 100;
  for (std::vector run = reports_of({value}); judge(history, run, {}).verdict() == Verdict::pass;
       run = reports_of({value})) {
    learn_from(history, run.front());
    value *= 0.998;
    REQUIRE(value > 85);
  }
}

TEST_CASE("a young baseline doesn't learn a slowdown that it is too coarse to fail") {
  std::vector<Report> history = reports_of({95, 102, 104});
  for (const double value : {72.0, 38.0, 50.0, 42.0, 85.0}) {
    const std::vector run = reports_of({value});
    const bool passes = judge(history, run, {}).verdict() == Verdict::pass;
    CHECK(passes == (value > 60));
    if (passes) learn_from(history, run.front());
  }
  REQUIRE(history.size() == 4);
  CHECK(figures_of(history.back()).fastest.value == 85);
}

TEST_CASE("the first runs of a result that was added later are kept too") {
  std::vector<Report> history = quiet_runs(10, 86400);
  for (int run = 0; run < 100; ++run)
    learn_from(history, report_of(std::array{100.0, 1000.0 + run}));
  REQUIRE(history.size() == most_learned_runs + anchor_runs);
  CHECK(figures_of(history.at(19), 1).fastest.value == 1009);
  CHECK(figures_of(history.at(20), 1).fastest.value == 1070);
}

TEST_CASE("slow runs don't get into a baseline among busy ones") {
  std::vector<Report> runs = reports_of({50, 50, 50, 50, 50});
  for (Report& run : std::span(runs).first(3)) figures_of(run).doubts.add(Doubt::busy);
  CHECK(objection_to(quiet_runs(6, 86400), runs, {}));
  for (Report& run : std::span(runs).last(2)) figures_of(run).fastest.value = 100;
  CHECK_FALSE(objection_to(quiet_runs(6, 86400), runs, {}));
}

TEST_CASE("a slower benchmark is blamed on the code only if the hardware is unchanged") {
  const auto with_own = [](double hardware, double seconds) {
    Report report = report_of(std::array{hardware, seconds});
    report.results.back() = {
        .id = id_of("app/command/jacobi"), .unit = "s", .outcome = figures_of(report, 1)};
    return report;
  };
  std::vector<Report> baseline;
  for (int run = 0; run < 10; ++run) baseline.push_back(with_own(100 + run % 2, 3));
  const auto blame = [&](double hardware, double seconds) {
    return worded(baseline, std::array{with_own(hardware, seconds)}, {});
  };
  CHECK_FALSE(blame(100, 3).culprit);
  CHECK(blame(100, 4).summary == "jacobi is 33% slower, and the hardware is unchanged.");
  CHECK(blame(100, 4).culprit == Culprit::code);
  CHECK(blame(75, 4).culprit == Culprit::hardware);
  CHECK(blame(75, 3).culprit == Culprit::hardware);
  CHECK(blame(90, 9).culprit == Culprit::unclear);
  const words::Comparison lenient =
      worded(baseline, std::array{with_own(85, 9)}, {.thresholds = {{"*", 0.2}}});
  CHECK_THAT(lenient.summary, mentions("far more than the hardware"));
  CHECK(blame(96, 3.2).culprit == Culprit::unclear);
  CHECK(judge(baseline, reports_of({100}), {}).verdict() == Verdict::pass);
  CHECK(judge(quiet_runs(5, 1), std::array{with_own(100, 3)}, {}).verdict() ==
        Verdict::not_comparable);
}

}  // namespace
}  // namespace cubeprobe::gate
