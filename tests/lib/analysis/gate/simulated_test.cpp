#include <array>
#include <random>

#include "lib/analysis/gate/verdicts.hpp"
#include "lib/base/stats/student.hpp"
#include "support/catch.hpp"
#include "support/reports.hpp"

namespace cubeprobe::gate {
namespace {

// Machines whose runs scatter, and whose first result may have dropped.
class Scatter {
 public:
  // The results after the first `noisy` have 1% of noise.
  Scatter(std::size_t results, double noise, bool lognormal, std::size_t noisy = 10)
      : noisy_(noisy),
        noise_(noise),
        lognormal_(lognormal),
        sample_(report_of(std::vector(results, 1.0))) {}

  void renew(Report& report, double drop) {
    for (std::size_t at = 0; at < report.results.size(); ++at) {
      const double error = (at < noisy_ ? noise_ : 0.01) * normal_(random_);
      figures_of(report, at).fastest.value =
          (at == 0 ? 1 - drop : 1) * (lognormal_ ? std::exp(error) : std::max(1 + error, 0.01));
    }
  }

  // The share of each verdict, with ten reports of the baseline.
  template <typename Judge>
  std::map<Verdict, double> shares(int trials, Judge verdict_against) {
    std::map<Verdict, double> found;
    std::vector baseline(10, sample_);
    for (int setup = 0; setup < trials; ++setup) {
      for (Report& report : baseline) renew(report, 0);
      found[verdict_against(baseline)] += 1.0 / trials;
    }
    return found;
  }
  std::map<Verdict, double> compared(int trials, double drop, const Rules& rules = {}) {
    std::vector candidates(3, sample_);
    return shares(trials, [&](std::span<const Report> baseline) {
      for (Report& report : candidates) renew(report, drop);
      return judge(baseline, candidates, rules).verdict();
    });
  }
  std::map<Verdict, double> checked(int trials, double drop) {
    const auto run = [&] {
      renew(sample_, drop);
      return sample_;
    };
    return shares(trials, [&](std::span<const Report> baseline) {
      std::size_t taken = 0;
      return check(baseline, {}, {2},
                   bench_of(baseline.front(), taken,
                            [&](std::optional<Seconds> /*limit*/) { return run(); }))
          .judgement.verdict();
    });
  }

 private:
  std::size_t noisy_;
  double noise_;
  bool lognormal_;
  Report sample_;
  std::mt19937 random_{5};  // NOLINT(bugprone-random-generator-seed): it must repeat.
  std::normal_distribution<double> normal_;
};

TEST_CASE("the quantiles are those of the tables") {
  CHECK(stats::normal_above(0.025) == Approx(1.959964));
  CHECK(stats::student_above(0.025, 1) == Approx(12.7062));
  CHECK(stats::student_above(0.025, 2) == Approx(4.302653));
  CHECK(stats::student_above(0.005, 5) == Approx(4.032143));
  CHECK(stats::student_above(0.0005, 11) == Approx(4.436979));
  CHECK(stats::student_above(0.001, 120) == Approx(3.159539));
  CHECK(stats::student_above(0.001, 1'000'000) == Approx(3.0902).epsilon(0.01));
}

TEST_CASE("at 1% noise a drop of 10% is caught, and nothing else is", "[simulated]") {
  const std::size_t results = GENERATE(1U, 10U);
  Scatter machine(results, 0.01, false);
  const double caught = machine.compared(500, 0.1)[Verdict::regression];
  const double false_alarms = machine.compared(2000, 0)[Verdict::regression];
  CHECK(caught >= 0.99);
  CHECK(false_alarms <= 0.001);
  CHECK(machine.compared(200, 0.03)[Verdict::regression] <= 0.01);
}

TEST_CASE("at 16% noise a drop of 50% is caught, and unchanged hardware passes", "[simulated]") {
  const std::size_t results = GENERATE(1U, 10U);
  const bool lognormal = GENERATE(false, true);
  const std::size_t noisy = GENERATE(5U, 10U);
  CAPTURE(results, lognormal, noisy);
  Scatter machine(results, 0.16, lognormal, noisy);
  const double caught = machine.compared(1000, 0.5)[Verdict::regression];
  auto unchanged = machine.compared(2000, 0);
  CHECK(caught >= 0.9);
  CHECK(unchanged[Verdict::regression] <= 0.01);
  CHECK(unchanged[Verdict::pass] >= 0.85);
}

TEST_CASE("a noisy result does not hide the drop of a quiet one", "[simulated]") {
  std::vector<Report> reports;
  for (int run = 0; run < 13; ++run) {
    const double sign = run % 2 == 0 ? 1 : -1;
    reports.push_back(report_of(std::array{(run < 10 ? 1 : 0.9) + sign * 0.01, 1 + sign * 0.5}));
  }
  CHECK(judge(std::span(reports).first(10), std::span(reports).last(3), {}).verdict() ==
        Verdict::regression);
}

TEST_CASE("a check that stops early keeps the power and the false alarms of three runs",
          "[simulated]") {
  Scatter machine(5, 0.16, true);
  const double caught = machine.checked(500, 0.5)[Verdict::regression];
  const double false_alarms = machine.checked(1000, 0)[Verdict::regression];
  CHECK(caught >= 0.9);
  CHECK(false_alarms <= 0.01);
}

TEST_CASE("a drop of the size that must be detected seldom passes, at any noise", "[simulated]") {
  const double noise = GENERATE(0.02, 0.05, 0.08, 0.16);
  CAPTURE(noise);
  CHECK(Scatter(5, noise, true).compared(300, 0.2, {.must_detect = 0.2})[Verdict::pass] <= 0.06);
}

}  // namespace
}  // namespace cubeprobe::gate
