// The one rule for doubts, for every doubt and every part that draws a conclusion: a doubted figure
// never accuses the hardware, and never proves it healthy.
#include "lib/report/trust.hpp"

#include <map>

#include "lib/analysis/diff.hpp"
#include "lib/analysis/fleet/inventory.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/analysis/gate/learning.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/analysis/history.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/words/verdict.hpp"
#include "lib/report/calibration.hpp"
#include "lib/report/wording.hpp"
#include "support/catch.hpp"
#include "support/reports.hpp"

namespace cubeprobe {
namespace {

enum class Conclusion { healthy, none, accused };

// What a measurement shows: its speed as a share of the usual, and its doubt if it has one.
struct Trial {
  double speed = 1;
  std::optional<Doubt> doubt;
};

// A soak, since only that can have every doubt. It goes through its file, as the doubt must.
Report soak_with(const Trial& trial) {
  Report report = report_of(std::array{100 * trial.speed});
  report.config = {{"duration", "600s"}};
  report.measure_time = Seconds(trial.doubt == Doubt::cut_short ? 300 : 600);
  Figures& figures = figures_of(report);
  figures.source = Source::search;
  if (trial.doubt == Doubt::busy || trial.doubt == Doubt::throttled || trial.doubt == Doubt::moved)
    figures.doubts = {*trial.doubt};
  if (trial.doubt == Doubt::wrong_pages) figures.pages.remote = 0.4;
  if (trial.doubt == Doubt::brief) figures.sampling.count = 2;
  const Json saved = formats::report_to_json(report);
  return formats::read_report(formats::JsonField(saved));
}

Conclusion conclusion_of(gate::Verdict verdict) {
  if (verdict == gate::Verdict::pass) return Conclusion::healthy;
  return verdict == gate::Verdict::regression ? Conclusion::accused : Conclusion::none;
}

std::vector<Report> sound_soaks(std::size_t count) {
  std::vector<Report> reports(count, soak_with({}));
  for (std::size_t at = 0; at < count; ++at) reports[at].host = fmt::format("twin{}", at);
  return reports;
}

Conclusion of_gate(const Trial& trial) {
  return conclusion_of(gate::judge(sound_soaks(6), std::vector(3, soak_with(trial)), {}).verdict());
}

Conclusion of_floor(const Trial& trial) {
  return conclusion_of(
      gate::judge({}, std::array{soak_with(trial)}, {.floors = {{"*", {90, "b/s"}}}}).verdict());
}

// Here the baseline has the doubt. A slow trial is a baseline that was faster than the machine is.
Conclusion of_baseline(const Trial& trial) {
  const std::vector baseline(6, soak_with({1 / trial.speed, trial.doubt}));
  return conclusion_of(gate::judge(baseline, sound_soaks(1), {}).verdict());
}

// The user's benchmark has no evidence of its own, and shares the load that the run saw.
Conclusion of_users_command(const Trial& trial) {
  const auto with_command = [](Report report, double seconds) {
    report.results.push_back(
        {.id = {"app", "command", "jacobi"}, .unit = "s", .outcome = Figures{{.value = seconds}}});
    return report;
  };
  const std::vector baseline(6, with_command(soak_with({}), 1));
  Report run = with_command(soak_with({1, trial.doubt}), 1 / trial.speed);
  if (trial.doubt && trial.doubt != Doubt::busy && trial.doubt != Doubt::throttled)
    figures_of(run, 1).doubts = {*trial.doubt};
  return conclusion_of(gate::judge(baseline, std::array{run}, {}).results.at(1).verdict());
}

Conclusion of_fleet(const Trial& trial) {
  fleet::FleetInventory inventory;
  for (const Report& twin : sound_soaks(8)) inventory.add(fleet::node_of(twin));
  inventory.add(fleet::node_of(soak_with(trial)));
  return conclusion_of(inventory.judge({.now = 2'000'000'000}).verdict());
}

Conclusion of_findings(const Trial& trial) {
  Report report = soak_with(trial);
  report.results.front().description.subject = Subject::core_rates;
  report.devices.front().platform.emplace();
  figures_of(report).cores = {.clock_hz = 2e9 * trial.speed};
  const health::Findings findings = health::findings_of(report);
  if (health::has_fault(findings)) return Conclusion::accused;
  return health::findings_summary(findings, doubts_in(report)) == "No fault found."
             ? Conclusion::healthy
             : Conclusion::none;
}

Conclusion of_soak(const Trial& trial) {
  Report report = soak_with({1, trial.doubt});
  Series& series = figures_of(report).charts.series.emplace(Series{.x = time_axis()});
  for (int second = 3; second <= 300; second += 3)
    series.points.push_back({static_cast<double>(second), second < 200 ? 1 : trial.speed});
  const ExitCode code = health::outcome_of(report);
  if (code == ExitCode::ok) return Conclusion::healthy;
  return code == ExitCode::hardware_fault ? Conclusion::accused : Conclusion::none;
}

TEST_CASE("no verdict follows from a doubted figure, and the same figure without it has one") {
  const std::map<std::string, Conclusion (*)(const Trial&)> consumers{
      {"the gate", of_gate},       {"a floor", of_floor},
      {"a baseline", of_baseline}, {"a user's command", of_users_command},
      {"the fleet", of_fleet},     {"the findings", of_findings},
      {"a soak", of_soak}};
  for (const auto& [name, conclude] : consumers) {
    CAPTURE(name);
    CHECK(conclude({1}) == Conclusion::healthy);
    CHECK(conclude({0.3}) == Conclusion::accused);
    for (const Doubt doubt : all_doubts) {
      CAPTURE(doubts_phrase({doubt}));
      CHECK(conclude({1, doubt}) == Conclusion::none);
      CHECK(conclude({0.3, doubt}) == Conclusion::none);
    }
  }
}

TEST_CASE("a doubted figure is not cached, learned, taken for a step or shown without its doubt") {
  const auto doubt = GENERATE(std::optional<Doubt>(), Doubt::busy, Doubt::throttled,
                              Doubt::wrong_pages, Doubt::brief, Doubt::cut_short, Doubt::moved);
  const Report slow = soak_with({0.3, doubt});
  CHECK(is_fit_to_cache(slow.results.front(), Trust(slow)) == !doubt);
  CHECK((gate::judge({}, {&slow, 1}, {.learns = true}).verdict() == gate::Verdict::pass) == !doubt);
  CHECK(gate::objection_to(sound_soaks(6), {&slow, 1}, {}).has_value() == !doubt);

  std::vector<Report> history(10, soak_with({}));
  history.insert(history.end(), 10, slow);
  CHECK(steps_in(history, {}).size() == (doubt ? 0 : 1));
  CHECK(side_by_side({{"a", sound_soaks(1)}, {"b", {slow}}}).caveats.size() == (doubt ? 1 : 0));
  if (!doubt) return;
  const std::string reason =
      words::of(gate::judge(sound_soaks(6), {&slow, 1}, {})).results.at(0).reason;
  CHECK_THAT(reason, mentions(doubts_phrase({*doubt}).substr(1)));
}

TEST_CASE("a GPU that could not be soaked casts no doubt on the CPU's whole turn") {
  Report report = soak_with({});
  report.measure_time = Seconds(300);
  report.results.push_back(
      {.id = {"cuda:0", "soak", "memory"}, .outcome = NoFigure{Cause::refused}});
  const double seconds = GENERATE(299.0, 300.0);
  figures_of(report).charts.series = Series{.x = time_axis(), .points = {{seconds, 1}}};
  doubt_unfinished_soaks(report);
  CHECK(doubts_in(report).has(Doubt::cut_short) == (seconds < 300));
}

TEST_CASE("one run that saw load anywhere accuses a machine in neither the gate nor the fleet") {
  const bool saw_load = GENERATE(false, true);
  std::vector twins(8, report_of(std::vector(9, 100.0)));
  Report slow = twins.front();
  figures_of(slow).fastest.value = 50;
  if (saw_load) figures_of(slow, 1).doubts = {Doubt::busy};
  fleet::FleetInventory inventory;
  inventory.add(fleet::node_of(slow));
  for (std::size_t at = 0; at < twins.size(); ++at) {
    twins[at].host = fmt::format("twin{}", at);
    inventory.add(fleet::node_of(twins[at]));
  }
  const Conclusion expected = saw_load ? Conclusion::none : Conclusion::accused;
  CHECK(conclusion_of(gate::judge(twins, {&slow, 1}, {}).verdict()) == expected);
  CHECK(conclusion_of(inventory.judge({.now = 2'000'000'000}).verdict()) == expected);
}

TEST_CASE("load on over a quarter of a device's figures casts doubt on its others") {
  const Doubt doubt = GENERATE(Doubt::busy, Doubt::throttled);
  Report report = report_of(std::vector(9, 1.0));
  report.results.back().id.device = "cuda:0";
  figures_of(report, 1).doubts = figures_of(report, 2).doubts = {doubt};
  CHECK(Trust(report).doubts_of(report.results.front()).empty());
  figures_of(report, 3).doubts = {doubt};
  CHECK(Trust(report).doubts_of(report.results.front()) == Doubts{doubt});
  CHECK(Trust(report).doubts_of(report.results.back()).empty());
}

}  // namespace
}  // namespace cubeprobe
