#include "lib/measure/search.hpp"

#include <algorithm>

#include "lib/machine/placement.hpp"
#include "lib/measure/budget.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_machine.hpp"

namespace cubeprobe {
namespace {

SearchOutcome search_for(Simulation& simulation, const SearchSpace& space, Seconds time) {
  Sampler sampler(simulation.benchmark(), simulation.clock());
  return search(sampler, space, time, 1);
}

Selection search_curve(std::size_t cpus, const std::function<double(double)>& curve) {
  Simulation simulation(one_variant(),
                        [&](Choice choice) { return curve(static_cast<double>(choice.workers)); });
  return search_for(simulation, {halvings(cpus)}, Seconds(3)).selection;
}

struct Quality {
  double fastest;     // Of the true best over every worker count and variant.
  double saturating;  // Of the same.
  double excess;      // The saturating workers over the fewest that truly come within 3%.
};

// A search of a random machine, in the time that a default sweep gives one result.
Quality search_random_machine(std::uint32_t seed, Jitter noise) {
  const Model model = random_model(seed);
  const std::size_t cpus = full_launch(model.machine);
  Simulation simulation(model.variants, model.truth, noise, seed);
  const Seconds time = allot(std::nullopt, 1, cpus, std::nullopt).search;
  const Selection found =
      search_for(simulation, {halvings(cpus), landmarks(model.machine.topology.cpus)}, time)
          .selection;
  REQUIRE(simulation.now <= time * 1.01);

  std::vector<double> best(cpus + 1);
  for (std::size_t workers = 1; workers <= cpus; ++workers) {
    for (std::size_t variant = 0; variant < model.variants.size(); ++variant) {
      best[workers] = std::max(best[workers], model.truth({workers, variant}));
    }
  }
  const double top = std::ranges::max(best);
  const auto enough = std::ranges::find_if(best, [&](double rate) { return rate >= 0.97 * top; });
  return {
      model.truth(found.fastest) / top, model.truth(found.saturating) / top,
      static_cast<double>(found.saturating.workers) / static_cast<double>(enough - best.begin())};
}

TEST_CASE(
    "on noisy machines of 1 to 384 CPUs the choice is within 3% of the best in 95% of seeds") {
  constexpr std::uint32_t seeds = 420;
  std::uint32_t near_best = 0;
  std::uint32_t good_knee = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    const Quality quality = search_random_machine(seed, {.sample = 0.05, .drift = 0.15});
    if (quality.fastest >= 0.97) ++near_best;
    if (quality.saturating >= 0.9 && quality.excess <= 1.25) ++good_knee;
  }
  CHECK(near_best >= seeds * 95 / 100);
  CHECK(good_knee >= seeds * 85 / 100);
}

TEST_CASE("samples that an interrupt has halved don't mislead the search") {
  constexpr std::uint32_t seeds = 420;
  std::uint32_t near_best = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    const Jitter noise{.sample = 0.02, .drift = 0.15, .interrupted = 0.05};
    if (search_random_machine(seed, noise).fastest >= 0.97) ++near_best;
  }
  CHECK(near_best >= seeds * 95 / 100);
}

TEST_CASE("a knee between two halvings is found, and a tie stays with the earlier shape") {
  const Selection found = search_curve(32, [](double workers) { return std::min(workers, 11.0); });
  CHECK(found.fastest.workers == 32);
  CHECK(found.saturating.workers == 11);
  CHECK(found.saturation_reached(32));
}

TEST_CASE("halving goes on while the smallest shape still saturates") {
  const Selection found = search_curve(128, [](double workers) { return std::min(workers, 3.0); });
  CHECK(found.saturating.workers == 3);
  CHECK(found.shapes.size() == 5);
}

TEST_CASE("a peak between two halvings is found") {
  const Selection found =
      search_curve(32, [](double workers) { return std::min(workers, 30 - workers / 2); });
  CHECK(found.fastest.workers == 20);
}

TEST_CASE("a rate that falls at the full launch has saturated") {
  CHECK(search_curve(16, [](double workers) {
          return std::min(workers, 42 - 2 * workers);
        }).saturation_reached(16));
}

TEST_CASE("a rate that is still rising has not saturated") {
  const std::size_t cpus = GENERATE(1U, 2U, 16U, 384U);
  const Selection found = search_curve(cpus, [](double workers) { return workers; });
  CHECK(found.fastest.workers == cpus);
  CHECK_FALSE(found.saturation_reached(cpus));
}

TEST_CASE(
    "a rate that rises with every core has not saturated, though SMT siblings are left idle") {
  const Selection found = search_curve(8, [](double workers) { return std::min(workers, 4.0); });
  CHECK(found.saturating.workers == 4);
  CHECK_FALSE(found.saturation_reached(4));
  CHECK(found.saturation_reached(8));
}

TEST_CASE("landmarks are tried, and without refining no count between") {
  Simulation simulation(one_variant(), [](Choice choice) { return choice.workers == 14 ? 2 : 1; });
  SECTION("swept") {
    CHECK(search_for(simulation, {halvings(20), {14}}, Seconds(3)).selection.fastest.workers == 14);
  }
  SECTION("unrefined") {
    search_for(simulation, {{20, 8}, {14}, false}, Seconds(3));
    CHECK(simulation.sampled == std::set<Choice>{{8, 0}, {14, 0}, {20, 0}});
  }
}

TEST_CASE("few workers and many can each have their own variant") {
  // As on Skylake-SP, where non-temporal stores are slow on one core and fast on all.
  const std::vector<Variant> variants{{"nt", {0}}, {"ordinary", {1}, true}, {"libc", {}}};
  Simulation simulation(variants, [](Choice choice) {
    const auto workers = static_cast<double>(choice.workers);
    return std::array{std::min(workers, 10.0), std::min(2 * workers, 7.0), 0.5}.at(choice.variant);
  });
  const Selection found = search_for(simulation, {halvings(16)}, Seconds(1)).selection;
  CHECK(found.fastest == Choice{16, 0});
  CHECK(found.shapes.back() == Choice{1, 1});
  CHECK(present(found.ordinary) == Choice{16, 1});
  CHECK(simulation.sampled.contains({16, 2}));
  CHECK(std::ranges::includes(simulation.verified, simulation.sampled));
}

TEST_CASE("any deadline is kept and gives a usable selection, which says if it was cut short") {
  const Model model = random_model(8);
  for (int milliseconds = 0; milliseconds < 400; milliseconds += 7) {
    const Seconds time = std::chrono::milliseconds(milliseconds);
    Simulation simulation(model.variants, model.truth, {.sample = 0.05});
    const SearchOutcome outcome = search_for(simulation, {halvings(72), {36}}, time);
    CHECK(simulation.now <= time + std::chrono::milliseconds(1));
    CHECK(outcome.selection.shapes.size() == 5);
    CHECK(model.variants.at(present(outcome.selection.ordinary).variant).ordinary_stores);
    if (milliseconds < 50) CHECK_FALSE(outcome.complete);
    if (milliseconds > 200) CHECK(outcome.complete);
  }
}

TEST_CASE("a search ends by itself, however large its budget") {
  Simulation simulation(one_variant(), [](Choice) { return 1; }, {.sample = 0.05});
  search_for(simulation, {halvings(384)}, std::chrono::hours(24));
  CHECK(simulation.now < std::chrono::minutes(1));
}

}  // namespace
}  // namespace cubeprobe
