#include "lib/measure/pairs.hpp"

#include <cmath>
#include <random>

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

using Answer = stats::PairedShift::Answer;

enum class RunNoise { little, normal, long_tail, load_that_comes_and_goes };

struct Comparisons {
  std::map<Answer, int> answers;
  Seconds longest{};
  std::size_t pairs = 0;
};

// Of a 200 ms program, with 19 s for each. `slowdown` gives the factor in each run of the new
// version, or of the old one if `varying` is 0.
Comparisons compare_often(int count, RunNoise noise, stats::PairedQuestion question,
                          const std::function<double(std::mt19937&)>& slowdown,
                          std::size_t varying = 1) {
  Comparisons all;
  for (int seed = 0; seed < count; ++seed) {
    std::mt19937 random(static_cast<std::uint32_t>(seed));
    Seconds now{};
    const auto run = [&](Choice choice) {
      double delay =
          std::normal_distribution<>(0, noise == RunNoise::normal ? 0.04 : 0.005)(random);
      if (noise == RunNoise::long_tail) delay += std::exponential_distribution<>(14)(random);
      if (noise == RunNoise::load_that_comes_and_goes && std::fmod(now.count() + seed, 3.3) < 1.6)
        delay += std::uniform_real_distribution<>(0, 0.7)(random);
      const Seconds time(0.2 * std::exp(delay) *
                         (choice.variant == varying ? slowdown(random) : 1));
      now += time;
      return Sample{1, time};
    };
    const auto candidate = [&](Choice choice) {
      return Candidate{[&run, choice](Seconds) { return run(choice); }, [] {}};
    };
    Sampler sampler({{{"old"}, {"new"}}, candidate}, [&] { return now; });
    const stats::PairedShift shift = present(compare_in_pairs(
        sampler, {1, 0}, {1, 1}, question, [] { return Seconds(19); },
        static_cast<std::uint32_t>(random())));
    ++all.answers[shift.answer];
    all.longest = std::max(all.longest, now);
    all.pairs += shift.pairs;
  }
  return all;
}

auto by_factor(double factor) {
  return [factor](std::mt19937&) { return factor; };
}

constexpr stats::PairedQuestion usual_question{0.0198, 0.0488};

TEST_CASE("pairs of runs pass an unchanged program, and catch a slowdown of 5%") {
  const RunNoise noise =
      GENERATE(RunNoise::normal, RunNoise::long_tail, RunNoise::load_that_comes_and_goes);
  CAPTURE(noise);
  Comparisons unchanged = compare_often(400, noise, usual_question, by_factor(1));
  CHECK(unchanged.answers[Answer::slower] <= 4);
  CHECK(unchanged.answers[Answer::not_slower] >= 380);
  CHECK(unchanged.longest < Seconds(20));
  CHECK(compare_often(200, noise, usual_question, by_factor(1.05)).answers[Answer::slower] >= 180);
  Comparisons far_slower = compare_often(100, noise, usual_question, by_factor(1.3));
  CHECK(far_slower.answers[Answer::slower] == 100);
  CHECK(far_slower.pairs < 1400);
}

TEST_CASE("looking after every pair raises no false alarms, even with no threshold and no pass") {
  const RunNoise noise =
      GENERATE(RunNoise::normal, RunNoise::long_tail, RunNoise::load_that_comes_and_goes);
  CAPTURE(noise);
  CHECK(compare_often(1000, noise, {0, -1}, by_factor(1)).answers[Answer::slower] <= 10);
}

TEST_CASE("a program that is slow in only half of its runs doesn't pass") {
  const auto sometimes = [](std::mt19937& random) { return random() % 2 == 0 ? 1.4 : 1.0; };
  CHECK(
      compare_often(100, RunNoise::long_tail, usual_question, sometimes).answers[Answer::slower] >=
      95);
}

TEST_CASE("a program that is far slower in every fourth run seldom passes") {
  const auto at_times = [](std::mt19937& random) { return random() % 4 == 0 ? 2.2 : 1.0; };
  CHECK(
      compare_often(200, RunNoise::little, usual_question, at_times).answers[Answer::not_slower] <=
      12);
}

TEST_CASE("a steadier program is not accused for missing the old one's lucky runs") {
  const auto steadier = [](std::mt19937& random) {
    return random() % 2 == 0 ? 45.0 / 50 : 75.0 / 50;
  };
  CHECK(compare_often(200, RunNoise::little, usual_question, steadier, 0).answers[Answer::slower] <=
        6);
}

TEST_CASE("a slowdown within the threshold is not accused, and too few pairs decide nothing") {
  const std::vector<stats::Pair> slightly(20, {0, 0.01});
  CHECK(stats::judge_pairs(slightly, usual_question, false).answer == Answer::not_slower);
  const std::vector<stats::Pair> few(stats::fewest_pairs - 1, {0, 1});
  CHECK(stats::judge_pairs(few, usual_question, true).answer == Answer::open);
}

}  // namespace
}  // namespace cubeprobe
