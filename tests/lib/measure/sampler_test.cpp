#include "lib/measure/sampler.hpp"

#include <csignal>

#include "lib/measure/measurement.hpp"
#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("a sample during which the process was stopped is taken again, and costs no budget") {
  Seconds now{};
  int samples = 0;
  const auto run = [&](Seconds about) {
    const bool stopped = ++samples == 7;
    if (stopped) CHECK(std::raise(SIGCONT) == 0);
    const Seconds elapsed = about + Seconds(stopped ? 60 : 0);
    now += elapsed;
    return Sample{1e9 * about.count(), elapsed, about};
  };
  Sampler sampler({{{"only"}}, [&](Choice) { return Candidate{run, [] {}}; }}, [&] { return now; });
  const Measurement measured =
      measure_selection(sampler, {{}, {}, {}, {{}}}, {Seconds(0.4), Seconds(0.5)});
  CHECK(measured.estimates.at({}).rate == Approx(1e9));
  CHECK(measured.span.count() == Approx(0.45).margin(0.051));
  CHECK(sampler.worker_time().cpu_share_since({}) == Approx(1));
}

// Samples 10 to 29 do half the work. `evidence` says whether their worker was off its CPU.
Measurement with_slow_samples(bool evidence, const SamplerOptions& options, Seconds& now) {
  int samples = 0;
  const auto run = [&](Seconds about) {
    ++samples;
    const double share = samples >= 10 && samples < 30 ? 0.5 : 1;
    now += about;
    return Sample{about.count() * share, about, evidence ? about * share : about};
  };
  Sampler sampler(
      {{{"only"}}, [&](Choice) { return Candidate{run, [] {}}; }}, [&] { return now; }, options);
  return measure_selection(sampler, {{}, {}, {}, {{}}}, {Seconds(0.4), Seconds(0.4)});
}

TEST_CASE("a sample is taken again on evidence of other work, and never for its value") {
  Seconds now{};
  const auto rate_of = [&](bool evidence, const SamplerOptions& options) {
    now = {};
    return with_slow_samples(evidence, options, now).estimates.at({}).rate;
  };
  CHECK(rate_of(true, {.spare_time = Seconds(0.2)}) == Approx(1));
  CHECK(rate_of(false, {.spare_time = Seconds(0.2)}) < 0.9);
  CHECK(rate_of(true, {.spare_time = Seconds(0.2), .under_quota = true}) < 0.9);
  CHECK(rate_of(true, {.spare_time = Seconds(0.03)}) < 0.95);
  CHECK(now <= Seconds(0.4301));
}

TEST_CASE("a stop costs no budget while a candidate is verified") {
  Seconds now{};
  const auto verify = [&] {
    CHECK(std::raise(SIGCONT) == 0);
    now += Seconds(60);
  };
  Sampler sampler({{{"only"}}, [&](Choice) { return Candidate{{}, verify}; }}, [&] { return now; });
  sampler.prepare({});
  CHECK(sampler.now() == Seconds::zero());
}

}  // namespace
}  // namespace cubeprobe
