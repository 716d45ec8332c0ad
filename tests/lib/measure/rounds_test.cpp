#include "lib/measure/rounds.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "support/simulated_machine.hpp"

namespace cubeprobe {
namespace {

std::vector<Choice> thirty_points() {
  std::vector<Choice> points;
  for (std::size_t workers = 1; workers <= 30; ++workers) points.push_back({workers, 0});
  return points;
}

TEST_CASE("drift and interruptions bend no curve") {
  const auto seed = GENERATE(range(1U, 11U));
  Simulation machine(
      one_variant(), [](Choice choice) { return static_cast<double>(choice.workers); },
      {.sample = 0.02, .drift = 0.15, .interrupted = 0.03}, seed);
  Sampler sampler(machine.benchmark(), machine.clock());
  const Rounds rounds = measure_in_rounds(sampler, thirty_points(), {Seconds(1)}, seed);
  CHECK(rounds.span <= Seconds(1));
  for (std::size_t point = 1; point < 30; ++point) {
    CHECK(rounds.median_rate(point) / rounds.median_rate(point - 1) ==
          Approx(static_cast<double>(point + 1) / static_cast<double>(point)).epsilon(0.1));
  }
}

TEST_CASE("a disturbance with the period of a round dents no point") {
  const auto seed = GENERATE(range(1U, 11U));
  const Seconds period = usual_sample_time * 30;
  Seconds now{};
  const auto run = [&](Seconds about) {
    const bool disturbed = std::fmod(now / period, 1.0) < 0.1;
    now += about;
    return Sample{about.count() * (disturbed ? 1 : 5), about};
  };
  Sampler sampler({{}, [&](Choice) { return Candidate{run, [] {}}; }}, [&] { return now; });
  const Rounds rounds = measure_in_rounds(sampler, thirty_points(), {period * 25}, seed);
  for (std::size_t point = 0; point < 30; ++point) CHECK(rounds.median_rate(point) == Approx(5));
}

TEST_CASE("the undisturbed rate is the mean of the faster half, and the median is not") {
  Rounds rounds{{{}}};
  for (const double work : {9, 2, 1, 11, 3, 10}) rounds.samples[0].push_back({work, Seconds(1)});
  CHECK(rounds.undisturbed_rate(0) == Approx(10));
  CHECK(rounds.median_rate(0) == Approx(6));
}

TEST_CASE("a value over several points is their geometric mean, even with no time") {
  Simulation machine(one_variant(),
                     [](Choice choice) { return static_cast<double>(choice.workers); });
  Sampler sampler(machine.benchmark(), machine.clock());
  const Rounds rounds = measure_in_rounds(sampler, thirty_points(), {}, 1);
  const Estimate estimate = rounds.estimate(std::array<std::size_t, 2>{1, 17});
  CHECK(estimate.rate == Approx(6));
  CHECK(estimate.samples == 1);
  CHECK(rounds.few());
  CHECK(machine.verified.size() == 30);
}

TEST_CASE("rounds overrun their time only until they are enough to judge") {
  Simulation machine(one_variant(), [](Choice) { return 1.0; });
  Sampler sampler(machine.benchmark(), machine.clock());
  const Rounds rounds = measure_in_rounds(sampler, thirty_points(), {{}, Seconds(100)}, 1);
  CHECK(rounds.samples.front().size() == Rounds::least);
}

TEST_CASE("points are added after the first round, but only while enough rounds still fit") {
  const auto measured = [](Seconds most) {
    Simulation simulation(one_variant(), [](Choice choice) { return choice.workers; });
    Sampler sampler(simulation.benchmark(), simulation.clock());
    return measure_in_rounds(sampler, {{1}}, {most}, 1, [](std::span<const double> rates) {
      return std::vector<Choice>{{rates.size() + 1}};
    });
  };
  const Rounds rounds = measured(Seconds(0.1));
  CHECK(rounds.samples.size() > 3);
  CHECK_FALSE(rounds.few());
  CHECK(rounds.samples.back().size() == rounds.samples.front().size());
  CHECK(rounds.median_rate(2) == Approx(3));
  CHECK(measured({}).samples.size() == 1);
}

}  // namespace
}  // namespace cubeprobe
