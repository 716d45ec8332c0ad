// The gate on the user's own benchmark: against stored runs, with --learn, and old against new.
#include "lib/analysis/gate/against.hpp"
#include "lib/analysis/gate/learning.hpp"
#include "lib/analysis/gate/verdicts.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::gate {
namespace {

Report job_with(double hardware, double seconds) {
  Report report = report_of(std::array{hardware, seconds});
  report.results.front().description.kind = ResultKind::memory_sweep;
  report.results.back() = {
      .id = id_of("app/command/jacobi"), .unit = "s", .outcome = figures_of(report, 1)};
  return report;
}

// A history that `check --learn` keeps.
struct LearningJobs {
  std::vector<Report> history;

  Verdict run(double hardware, double seconds) {
    const Rules rules{.learns = true};
    const std::array job{job_with(hardware, seconds)};
    const Verdict verdict = judge(history, job, rules).verdict();
    const Lesson lesson = lesson_from(history, job.front(), rules);
    if (verdict != Verdict::pass || lesson.drift) return verdict;
    if (lesson.forgotten != nullptr)
      history.erase(history.begin() + (lesson.forgotten - history.data()));
    history.push_back(job.front());
    return verdict;
  }
};

TEST_CASE("two slow runs don't blind a baseline") {
  std::vector<Report> baseline;
  for (const double ms : {246, 330, 252, 259, 241, 440, 250, 266, 248, 255})
    baseline.push_back(job_with(100, ms / 1000));
  const std::array runs{job_with(100, 0.325), job_with(100, 0.315), job_with(100, 0.336)};
  CHECK(judge(baseline, runs, {}).verdict() == Verdict::regression);
}

TEST_CASE("a hosted runner's memory doesn't fail a job whose benchmark passed") {
  LearningJobs jobs;
  for (int job = 0; job < 3; ++job) jobs.run(150 + job, 0.25);
  for (int job = 0; job < 20; ++job) CHECK(jobs.run(80 + job % 3, 0.25) == Verdict::pass);
  CHECK(jobs.history.size() == 23);
  CHECK(jobs.run(80, 0.33) == Verdict::regression);

  const std::array slow{job_with(20, 0.25)};
  CHECK(judge(jobs.history, slow, {}).verdict() == Verdict::regression);
  CHECK(judge(jobs.history, reports_of({20}), {.learns = true}).verdict() == Verdict::regression);
  const Rules with_floor{.floors = {{"cpu/*", {50, "b/s"}}}, .learns = true};
  CHECK(judge(jobs.history, slow, with_floor).verdict() == Verdict::regression);
}

TEST_CASE("a lasting gain becomes the level, and stays it") {
  LearningJobs jobs;
  for (int job = 0; job < 10; ++job) jobs.run(100, 0.2 + 0.001 * job);
  jobs.run(100, 0.1);
  CHECK(jobs.run(100, 0.2) == Verdict::pass);
  for (int job = 0; job < 10; ++job) CHECK(jobs.run(100, 0.1 + 0.0005 * job) == Verdict::pass);
  CHECK(jobs.run(100, 0.25) == Verdict::regression);
  CHECK(jobs.run(100, 0.2) == Verdict::regression);
  double seconds = 0.1;
  while (seconds < 0.2 && jobs.run(100, seconds) == Verdict::pass) seconds *= 1.002;
  CHECK(seconds < 0.125);
}

TEST_CASE("a short fast spell, or one that the hardware shares, doesn't become the level") {
  LearningJobs jobs;
  for (int job = 0; job < 19; ++job) jobs.run(100, 0.2 + 0.0001 * job);
  for (int job = 0; job < 3; ++job) jobs.run(100, 0.15);
  CHECK(jobs.run(100, 0.2) == Verdict::pass);
  for (int job = 0; job < 6; ++job) jobs.run(140, 0.15);
  CHECK(jobs.run(100, 0.2) == Verdict::pass);
}

TEST_CASE("a printed time is not compared with the time of the whole process") {
  std::array printed{job_with(100, 0.25)};
  figures_of(printed.front(), 1).fastest.variant = printed_variant;
  const words::Comparison verdict = worded(printed, std::array{job_with(100, 0.01)}, {});
  CHECK(verdict.verdict() == Verdict::not_comparable);
  CHECK_THAT(verdict.results.back().reason, mentions("--time-from"));
}

TEST_CASE("a history that starts from one value fails a steep decline") {
  LearningJobs jobs;
  for (const double seconds : {1.0, 1.2, 1.6}) jobs.run(100, seconds);
  CHECK(jobs.run(100, 2.5) == Verdict::regression);
  CHECK(jobs.run(100, 5) == Verdict::regression);
}

TEST_CASE("a slowdown that a young history won't learn doesn't pass") {
  LearningJobs jobs;
  for (const double seconds : {0.24, 0.25, 0.262}) jobs.run(100, seconds);
  REQUIRE(jobs.history.size() == 3);
  for (int job = 0; job < 5; ++job) CHECK(jobs.run(100, 0.345) == Verdict::inconclusive);
  CHECK(jobs.run(100, 0.29) == Verdict::pass);
  CHECK(jobs.history.size() == 4);
}

TEST_CASE("each size of a hosted runner is learned by itself") {
  Report small = report_of({});
  small.devices.front().machine.topology.cpus.resize(4);
  small.devices.front().machine.topology.installed_cpus = 4;
  std::size_t taken = 0;
  const auto unused = [](std::optional<Seconds>) { return Report{}; };
  CHECK(without_other_machine_sizes(quiet_runs(5, 1), bench_of(small, taken, unused)).empty());
  CHECK(without_other_machine_sizes(quiet_runs(5, 1), bench_of(report_of({}), taken, unused))
            .size() == 5);
}

TEST_CASE("hardware that got faster leaves the code to blame, however its runs scatter") {
  std::vector<Report> baseline;
  for (int run = 0; run < 10; ++run) baseline.push_back(job_with(100 + run % 2, 1));
  const std::array runs{job_with(105, 1.1), job_with(170, 1.1), job_with(110, 1.1)};
  CHECK(worded(baseline, runs, {}).culprit == Culprit::code);
}

TEST_CASE("a regression that is not of memory is called by its own name") {
  const auto with_latency = [](double seconds) {
    Report report = job_with(seconds, 1);
    report.results.front() = {.id = id_of("cpu/core-to-core/latency"),
                              .unit = "s",
                              .description = {.kind = ResultKind::latency},
                              .outcome = figures_of(report)};
    return report;
  };
  const std::vector<Report> baseline(10, with_latency(1));
  CHECK_THAT(worded(baseline, std::array{with_latency(1.5)}, {}).summary,
             mentions("this machine's core-to-core/latency"));
}

TEST_CASE("old against new gives a verdict in the command's own unit") {
  using enum stats::PairedShift::Answer;
  Report run = job_with(100, 1);
  run.results.erase(run.results.begin());
  const auto verdict_on = [&](const stats::PairedShift& shift, const Rules& rules = {}) {
    return words::of(judge_against(run, shift, rules));
  };
  const stats::PairedShift loss{slower, 10, std::log(0.2), std::log(1.25), 0.01};
  CHECK(verdict_on(loss).summary == "jacobi is 25% slower than the old command.");
  CHECK(verdict_on(loss).exit_code() == ExitCode::hardware_fault);
  CHECK(verdict_on(loss).culprit == Culprit::code);
  CHECK(present(verdict_on(loss).results.at(0).change).candidate == Approx(0.25));
  CHECK(verdict_on({not_slower, 10, 0, -std::log(1.5), 0.01}).summary ==
        "jacobi takes 33% less time than the old command.");
  CHECK(verdict_on({open, 40, 0, 0.03, 0.05}).exit_code() == ExitCode::inconclusive);
  CHECK(verdict_on({open, 2, 0, 1, 0}).exit_code() == ExitCode::inconclusive);
  CHECK(verdict_on({not_slower, 10, 0, 0, 0.01}, {.floors = {{"*", {0.5, "s"}}}}).verdict() ==
        Verdict::regression);

  run.results.front() = {.id = id_of("app/command/llama"), .unit = "op/s"};
  const Change change = present(verdict_on(loss).results.at(0).change);
  CHECK(change.baseline == Approx(5));
  CHECK(change.candidate == Approx(4));
  CHECK(change.low < -0.2);
  CHECK(change.high > -0.2);
}

}  // namespace
}  // namespace cubeprobe::gate
