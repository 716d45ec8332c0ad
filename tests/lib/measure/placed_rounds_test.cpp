#include "lib/measure/placed_rounds.hpp"

#include <random>

#include "lib/measure/measurement.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

// Two workers do 1 together and 2 apart, and a sample that a move falls into does something
// between.
struct MovingGuest {
  Seconds stay;
  std::mt19937 random;
  Seconds now{};
  Seconds next_move = stay;
  bool apart = false;

  Sample run(Seconds about) {
    const Seconds end = now + about;
    double work = 0;
    while (now < end) {
      const Seconds until = std::min(end, next_move);
      work += (until - now).count() * (apart ? 2 : 1);
      now = until;
      if (now < next_move) break;
      apart = !apart;
      next_move += stay * std::uniform_real_distribution(0.6, 1.4)(random);
    }
    return {work, about};
  }
  Measurement measure(std::optional<HostPlacement> preferred = {}) {
    const auto sample = [this](Seconds about) { return run(about); };
    Sampler sampler(
        {{{"only"}}, [&](Choice) { return Candidate{sample, [] {}}; }}, [this] { return now; },
        {.spare_time = Seconds(0.2),
         .witness =
             [this] { return std::optional(HostPlacement{Seconds(apart ? 225e-9 : 45e-9)}); },
         .preferred_placement = preferred});
    return measure_selection(sampler, {{2}, {2}, {}, {{2}}}, {Seconds(1.5), Seconds(1.5)});
  }
};

TEST_CASE("a figure is of one placement, and says which") {
  MovingGuest guest{Seconds(0.06), std::mt19937(GENERATE(range(1U, 21U)))};
  const Measurement measured = guest.measure();
  const bool apart = present(measured.provenance.placement).latency > Seconds(100e-9);
  CHECK(!measured.provenance.mixed);
  CHECK(measured.estimates.at({2}).rate == Approx(apart ? 2 : 1));
  REQUIRE(measured.elsewhere.size() == 1);
  CHECK(measured.elsewhere.front().second.rate == Approx(apart ? 1 : 2));
}

TEST_CASE("the preferred placement leads if the host gives it a fair share of the time") {
  const bool apart = GENERATE(false, true);
  MovingGuest guest{Seconds(0.06), std::mt19937(GENERATE(range(1U, 6U)))};
  CHECK(guest.measure(HostPlacement{Seconds(apart ? 200e-9 : 50e-9)}).estimates.at({2}).rate ==
        Approx(apart ? 2 : 1));
}

TEST_CASE("a host that moves the vCPUs during every sample leaves a doubt, and no endless wait") {
  bool apart = false;
  Seconds now{};
  const auto run = [&](Seconds about) {
    apart = !apart;
    now += about;
    return Sample{1, about};
  };
  Sampler sampler(
      {{{"only"}}, [&](Choice) { return Candidate{run, [] {}}; }}, [&] { return now; },
      {.witness = [&] { return std::optional(HostPlacement{Seconds(apart ? 225e-9 : 45e-9)}); }});
  CHECK(measure_selection(sampler, {{2}, {2}, {}, {{2}}}, {Seconds(0.4), Seconds(0.4)})
            .provenance.mixed);
  CHECK(now <= Seconds(0.4));
}

}  // namespace
}  // namespace cubeprobe
