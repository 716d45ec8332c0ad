// The gate, the fleet, history and `diff` compare a guest's figures only within a placement.
#include "lib/analysis/diff.hpp"
#include "lib/analysis/fleet/inventory.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/analysis/gate/learning.hpp"
#include "lib/analysis/history.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/words/verdict.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe {
namespace {

using gate::Verdict;

// Two workers do 24 with their vCPUs together and 45 apart. One worker does 22 in both.
struct Guest {
  bool apart = false;
  double speed = 1;
  double speed_of_one = speed;  // 0 if one worker was not measured.
  bool witnessed = true;
};

// Each run is of another host and hour, and has a little noise. It goes through its file.
std::vector<Report> runs_of_guests(std::initializer_list<std::pair<std::size_t, Guest>> groups) {
  std::vector<Report> runs;
  for (const auto& [count, guest] : groups) {
    for (std::size_t made = 0; made < count; ++made) {
      const double noise = 1 + 0.004 * static_cast<double>(runs.size() * 3 % 5);
      Report report = report_of(std::array{(guest.apart ? 45 : 24) * guest.speed * noise});
      report.host = fmt::format("guest{}", runs.size());
      report.created_at =
          format_timestamp(static_cast<std::time_t>(1'999'000'000 + 3600 * runs.size()));
      Figures& figures = figures_of(report);
      figures.fastest = {{0, 1}, "loop", figures.value()};
      figures.scaling = Scaling{{figures.fastest}, figures.fastest};
      if (guest.speed_of_one > 0)
        figures.scaling->shapes.push_back({{0}, "loop", 22 * guest.speed_of_one * noise});
      if (guest.witnessed)
        figures.host_placement = HostPlacement{Seconds(guest.apart ? 225e-9 : 45e-9) * noise};
      const Json saved = formats::report_to_json(report);
      runs.push_back(formats::read_report(formats::JsonField(saved)));
    }
  }
  return runs;
}

constexpr Guest together{false};
constexpr Guest apart{true};

gate::Judgement judged(std::span<const Report> baseline, const Guest& now,
                       const gate::Rules& rules = {}) {
  return gate::judge(baseline, runs_of_guests({{3, now}}), rules);
}

TEST_CASE("the gate judges a run by the baseline's runs in its placement, however rare that is") {
  const std::size_t rare = GENERATE(1U, 2U, 5U);
  const auto baseline = runs_of_guests({{12, apart}, {rare, together}});
  for (const bool is_apart : {false, true}) {
    CHECK(judged(baseline, {is_apart}).verdict() == Verdict::pass);
    CHECK(judged(baseline, {is_apart, 0.75}).verdict() == Verdict::regression);
    CHECK(judged(baseline, {is_apart, 0.75, 1}).verdict() == Verdict::regression);
  }
  CHECK(!gate::objection_to(baseline, runs_of_guests({{10, together}}), {}));
}

TEST_CASE("in a placement that the baseline never saw, one worker is judged") {
  const auto baseline = runs_of_guests({{10, apart}});
  const gate::Judgement unchanged = judged(baseline, together);
  CHECK(unchanged.verdict() == Verdict::pass);
  CHECK(unchanged.results.at(0).on_one_worker);
  CHECK_THAT(words::of(unchanged).notes.at(0), mentions("Judged on one worker"));
  CHECK(judged(baseline, {false, 0.85}).verdict() == Verdict::regression);
  CHECK(judged(baseline, {false, 1, 0}).verdict() == Verdict::inconclusive);
  CHECK(!gate::lesson_from(baseline, runs_of_guests({{1, together}}).front(), {}).drift);
}

TEST_CASE("a move neither erases a loss nor excuses any loss") {
  const auto both = runs_of_guests({{10, together}, {10, apart}});
  CHECK(gate::judge(both, runs_of_guests({{1, {false, 0.4}}, {2, apart}}), {}).verdict() ==
        Verdict::inconclusive);
  CHECK(judged(runs_of_guests({{10, apart}}), {false, 0.5, 1}).verdict() == Verdict::inconclusive);
  const auto unwitnessed = runs_of_guests({{10, {.witnessed = false}}});
  CHECK(judged(unwitnessed, {true, 0.75}).verdict() == Verdict::regression);
}

TEST_CASE("a move is not blamed on the user's benchmark") {
  const auto with_command = [](std::vector<Report> runs, double work) {
    for (Report& run : runs) {
      run.results.front().description.kind = ResultKind::memory_sweep;
      const double seconds = work / figures_of(run).value();
      run.results.push_back(
          {.id = {"app", "command", "fill"}, .unit = "s", .outcome = Figures{{.value = seconds}}});
    }
    return runs;
  };
  const auto verdict = [&](const std::vector<Report>& baseline, double work) {
    return gate::judge(with_command(baseline, 1),
                       with_command(runs_of_guests({{3, together}}), work), {})
        .verdict();
  };
  CHECK(verdict(runs_of_guests({{10, apart}}), 1) == Verdict::inconclusive);
  CHECK(verdict(runs_of_guests({{10, apart}}), 3) == Verdict::regression);
  CHECK(verdict(runs_of_guests({{20, apart}, {5, together}}), 1) == Verdict::pass);
  CHECK(verdict(runs_of_guests({{20, apart}, {5, together}}), 1.2) == Verdict::regression);
}

TEST_CASE("a floor is for the result's own value, in any placement") {
  const auto baseline = runs_of_guests({{10, apart}});
  const auto with_floor = [&](double floor) {
    return judged(baseline, together, {.floors = {{"*", {floor, "b/s"}}}}).verdict();
  };
  CHECK(with_floor(23) == Verdict::pass);
  CHECK(with_floor(30) == Verdict::regression);
}

TEST_CASE("a baseline with no witness still gates, and a move is no regression against it") {
  const auto baseline = runs_of_guests({{10, {.apart = true, .witnessed = false}}});
  CHECK(judged(baseline, apart).verdict() == Verdict::pass);
  CHECK(judged(baseline, {true, 0.85}).verdict() == Verdict::regression);
  const words::Comparison moved = words::of(judged(baseline, together));
  CHECK(moved.verdict() == Verdict::inconclusive);
  CHECK_THAT(moved.results.at(0).reason, mentions("extend the baseline"));
  CHECK(!gate::objection_to(baseline, runs_of_guests({{10, together}}), {}));
}

TEST_CASE("a guest's loss is put down to its host only if its other rates show a like drift") {
  // The first rate is steady, and the others have three times its noise.
  const auto run_with = [](std::array<double, 3> speeds, bool is_guest, double spread = 0.03) {
    Report report = report_of(speeds);
    report.devices.front().platform.emplace();
    if (is_guest) report.devices.front().platform = Platform{.hypervisor = "KVM"};
    for (Result& result : report.results) {
      result.description.kind = ResultKind::memory_sweep;
      result.figures()->sampling.spread = spread;
    }
    return report;
  };
  const auto verdict = [&](std::array<double, 3> speeds, bool is_guest = true,
                           double spread = 0.03) {
    std::vector<Report> baseline;
    for (const double noise : {-0.01, 0.01, -0.01, 0.01, -0.01, 0.01, -0.01, 0.01, -0.01, 0.01})
      baseline.push_back(run_with({1 + noise, 1 + 3 * noise, 1 - 3 * noise}, is_guest));
    for (std::size_t at = 0; at < baseline.size(); ++at)
      baseline[at].created_at = format_timestamp(static_cast<std::time_t>(1'999'000'000 + 3 * at));
    return gate::judge(baseline, std::vector(3, run_with(speeds, is_guest, spread)), {}).verdict();
  };
  CHECK(verdict({0.95, 0.8, 0.8}) == Verdict::pass);
  CHECK(verdict({0.95, 0.8, 0.8}, false) == Verdict::regression);
  CHECK(verdict({1, 0.8, 1}) == Verdict::regression);
  CHECK(verdict({0.84, 0.84, 0.84}) == Verdict::regression);
  CHECK(verdict({0.95, 0.65, 0.65}) == Verdict::regression);
  CHECK(verdict({0.95, 0.65, 0.65}, true, 0.07) == Verdict::inconclusive);
  CHECK(verdict({0.75, 0.65, 0.65}, true, 0.07) == Verdict::regression);
}

TEST_CASE("a guest is slow only beside twins in its placement, or on one worker") {
  const std::size_t rare = GENERATE(1U, 2U, 8U);
  const double speed = GENERATE(1.0, 0.8);
  fleet::FleetInventory inventory;
  for (const Report& node :
       runs_of_guests({{30, apart}, {rare - 1, together}, {1, {false, speed}}}))
    inventory.add(fleet::node_of(node));
  const fleet::Fleet found = inventory.judge({.now = 2'000'000'000});
  CHECK(found.count(fleet::Health::slow) == (speed < 1 ? 1 : 0));
  CHECK(found.count(fleet::Health::ok) + found.count(fleet::Health::slow) == 30 + rare);
}

TEST_CASE("nodes that are all slow in one placement are found, and older twins accuse no move") {
  const auto fleet_of = [](const std::vector<Report>& nodes) {
    fleet::FleetInventory inventory;
    for (const Report& node : nodes) inventory.add(fleet::node_of(node));
    return inventory.judge({.now = 2'000'000'000});
  };
  CHECK(fleet_of(runs_of_guests({{20, together}, {6, {true, 0.5}}})).count(fleet::Health::slow) ==
        6);
  CHECK(fleet_of(runs_of_guests({{20, apart}, {1, {false, 0.5, 1}}})).verdict() ==
        Verdict::inconclusive);
  CHECK(fleet_of(runs_of_guests({{20, {.apart = true, .witnessed = false}}, {3, together}}))
            .count(fleet::Health::inconclusive) == 3);
}

TEST_CASE("a move is no step in a history, and a step counts once whichever placements show it") {
  const auto steps_of = [](std::vector<Report> runs) {
    for (Report& run : runs) run.host = "one";
    return steps_in(runs, {}).size();
  };
  CHECK(steps_of(runs_of_guests({{10, apart}, {10, together}, {10, apart}})) == 0);
  CHECK(steps_of(runs_of_guests({{15, {.apart = true, .witnessed = false}}, {15, together}})) == 0);
  CHECK(steps_of(runs_of_guests({{15, together}, {15, {true, 0.5}}})) == 1);
  CHECK(steps_of(runs_of_guests({{30, apart}, {8, together}, {8, {false, 0.8}}})) == 1);
  CHECK(steps_of(
            runs_of_guests({{8, together}, {8, apart}, {8, {true, 0.8}}, {8, {false, 0.8}}})) == 1);
}

TEST_CASE("`diff` compares within a placement, or says that it can't") {
  const Side first{"a", runs_of_guests({{3, apart}})};
  const SideBySide alike =
      side_by_side({first, {"b", runs_of_guests({{5, together}, {1, apart}})}});
  CHECK(alike.caveats.at(0).kind == Caveat::Kind::one_placement);
  CHECK(present(alike.results.at(0).ratios.at(1)) == Approx(1).margin(0.02));
  CHECK(side_by_side({first, {"b", runs_of_guests({{1, together}})}}).caveats.at(0).kind ==
        Caveat::Kind::other_placement);
}

}  // namespace
}  // namespace cubeprobe
