
#include <array>
#include <functional>

#include "lib/analysis/gate/learning.hpp"
#include "lib/analysis/gate/verdicts.hpp"
#include "lib/base/text.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::gate {
namespace {

using enum Verdict;

std::vector<Report> steady_baseline() {
  return reports_of({99, 101, 100, 99, 101, 100});
}

words::Comparison judged(std::initializer_list<double> candidates, const Rules& rules = {}) {
  return worded(steady_baseline(), reports_of(candidates), rules);
}

words::Comparison judged_after(const std::function<void(Report&)>& edit, double value = 100) {
  std::vector<Report> candidates = reports_of({value});
  edit(candidates.front());
  return worded(steady_baseline(), candidates, {});
}

void shrink_into_cache(Result& result) {
  result.footprint_bytes = mib;
  result.exceeds_cache = false;
}

TEST_CASE("a regression must exceed both the threshold and the noise") {
  CHECK(judged({90, 90, 91}).verdict() == regression);
  CHECK(judged({96, 96, 96}).verdict() == pass);
  CHECK(judged({96, 96, 96}, {.thresholds = {{"*", 0.01}}}).verdict() == regression);
  CHECK(worded(reports_of({70, 130, 100, 80, 120, 100}), reports_of({80}), {}).verdict() == pass);
}

TEST_CASE("the change and its interval are those of Student's test on the logarithms") {
  // The logarithms to base 2 are 0, 2, 1, 1 and -1, 1: a difference of -1 and a pooled variance of
  // 1, with 4 degrees of freedom. The table gives 5.598 for 0.25%.
  const words::Comparison comparison = worded(reports_of({1, 4, 2, 2}), reports_of({0.5, 2}), {});
  const Change change = present(comparison.results.at(0).change);
  const double margin = 6.3236 * std::sqrt(0.75);
  CHECK(change.fraction() == Approx(-0.5));
  CHECK(change.high == Approx(std::exp2(-1 + margin) - 1));
  CHECK(change.low == Approx(std::exp2(-1 - margin) - 1));
  CHECK(change.detectable == Approx(1 - std::exp2(-margin)));
  CHECK_FALSE(change.noise_assumed);
}

TEST_CASE("a time regresses upward, and its floor is a limit") {
  const auto verdict = [](double value, const Rules& rules) {
    std::vector<Report> reports = reports_of({99, 101, 100, 99, 101, 100, value});
    for (Report& report : reports)
      report.results[0] = {
          .id = id_of("cpu/latency/l1"), .unit = "s", .outcome = figures_of(report)};
    return worded(std::span(reports).first(6), std::span(reports).last(1), rules).verdict();
  };
  CHECK(verdict(120, {}) == regression);
  CHECK(verdict(50, {}) == pass);
  CHECK(verdict(102, {.floors = {{"*", {101, "s"}}}}) == regression);
  CHECK(verdict(100, {.floors = {{"*", {101, "s"}}, {"cpu/*", {1000, "b/s"}}}}) == pass);
}

TEST_CASE("the closest rule applies, and one that fits no result is found") {
  const Rules rules{
      .thresholds = {
          {"*", 0.05}, {"cpu/*", 0.1}, {"cpu/bandwidth/r*", 0.2}, {"cpu/bandwidth/r0", 0.3}}};
  CHECK(rules.threshold_of(id_of("cpu/bandwidth/r0")) == 0.3);
  CHECK(rules.threshold_of(id_of("cpu/bandwidth/r1")) == 0.2);
  CHECK(rules.threshold_of(id_of("cpu/launch/wake")) == 0.1);
  const ResultUnits units{{id_of("cpu/bandwidth/r0"), "B/s"}};
  CHECK(check_patterns(rules, units, "it").empty());
  CHECK(check_patterns({.thresholds = {{"cpu/launch/*", 0.5}}}, units, "it").size() == 1);
  CHECK_THROWS_WITH(check_patterns({.floors = {{"r0", {1, "b/s"}}}}, units, "it"),
                    mentions("cpu/bandwidth/r0"));
  CHECK_THROWS_WITH(check_patterns({.floors = {{"*", {1, "s"}}}}, units, "it"),
                    mentions("must be in B/s"));
  CHECK(judged({100}, {.floors = {{"*", {101, "b/s"}}}}).verdict() == regression);
}

TEST_CASE("with too few reports the noise is assumed, and more never hide a halving") {
  const words::Comparison single = worded(reports_of({100}), reports_of({90}), {});
  CHECK(single.verdict() == pass);
  CHECK(present(single.results.at(0).change).noise_assumed);
  CHECK_THAT(single.notes.at(0), mentions("unknown") && mentions("5.0%"));
  CHECK(worded(reports_of({100}), reports_of({90}), {.assumed_noise = 0.01}).verdict() ==
        regression);
  for (const auto& baseline :
       {reports_of({100}), reports_of({100, 102}), reports_of({100, 102, 98})}) {
    CHECK(worded(baseline, reports_of({50}), {}).verdict() == regression);
  }
}

TEST_CASE("a halving never passes, however noisy the baseline, unless the threshold allows it") {
  const std::vector<Report> baseline = reports_of({70, 100, 143});
  CHECK(worded(baseline, reports_of({55}), {}).verdict() == pass);
  CHECK_THAT(joined(worded(baseline, reports_of({55}), {}).notes), mentions("even a halving"));
  CHECK(worded(baseline, reports_of({45}), {}).verdict() == inconclusive);
  CHECK(worded(baseline, reports_of({45}), {.thresholds = {{"*", 0.6}}}).verdict() == pass);
}

TEST_CASE("a check that stops early detects what its remaining runs would have") {
  const std::vector<Report> baseline = reports_of({90, 110, 100, 90, 110, 100});
  const auto detects = [&](std::size_t runs_left) {
    return present(worded(baseline, reports_of({100}), {}, runs_left).results.at(0).change)
        .detectable;
  };
  CHECK(detects(2) < detects(0));
  CHECK(detects(2) == Approx(sensitivities(baseline, 3).at(0).detectable));
}

TEST_CASE("runs that disagree never pass, though they make the pooled noise large") {
  CHECK(judged({100, 50, 50}).verdict() == inconclusive);
  CHECK(judged({100, 100, 50}).verdict() == inconclusive);
  CHECK(judged({100, 300, 100}).verdict() == inconclusive);
  const words::Comparison scattered = judged({85, 30, 88});
  CHECK(scattered.verdict() == regression);
  CHECK(present(scattered.results.at(0).change).high < 0);
}

TEST_CASE("a result too noisy for what must be detected is inconclusive, unless it regressed") {
  const auto noisy = reports_of({85, 115, 100, 90, 110, 100});
  CHECK(worded(noisy, reports_of({100}), {.must_detect = 0.2}).verdict() == inconclusive);
  CHECK(worded(noisy, reports_of({20}), {.must_detect = 0.2}).verdict() == regression);
  CHECK(worded(noisy, reports_of({100}), {.thresholds = {{"*", 0.6}}, .must_detect = 0.2})
            .verdict() == pass);
  CHECK(judged({100}, {.must_detect = 0.2}).verdict() == pass);
}

TEST_CASE("a large gain passes, with advice") {
  const words::Comparison comparison = judged({150, 150});
  CHECK(comparison.verdict() == pass);
  CHECK_THAT(comparison.notes.at(0), mentions("new baseline"));
  CHECK(judged({101}).notes.empty());
}

TEST_CASE("lost hardware is a regression, and is named, busy or not") {
  const auto lost = [](void (*edit)(DeviceReport&)) {
    const words::Comparison comparison = judged_after([&](Report& report) {
      edit(report.devices.front());
      figures_of(report).doubts.add(Doubt::busy);
    });
    CHECK(comparison.verdict() == regression);
    return comparison.summary;
  };
  CHECK_THAT(lost([](DeviceReport& cpu) {
               cpu.machine.topology.cpus.resize(cpu.machine.topology.installed_cpus = 7);
             }),
             mentions("7 usable CPUs, was 8"));

  CHECK_THAT(lost([](DeviceReport& cpu) { cpu.machine.topology.nodes.resize(1); }),
             mentions("1 NUMA node, was 2"));
  CHECK_THAT(lost([](DeviceReport& cpu) { cpu.machine.topology.memory -= 4 * gib; }),
             mentions("124 GiB of memory"));
  CHECK_THAT(lost([](DeviceReport& cpu) { cpu.conditions.simd_features = {"avx2", "sse2"}; }),
             mentions("avx512f"));
  CHECK_THAT(lost([](DeviceReport& cpu) { cpu.id = "other"; }), mentions("the device cpu"));
}

TEST_CASE("CPUs that a mask, a cpuset or a quota withholds are not lost, and slow nothing") {
  const auto confined = [](void (*edit)(Machine&)) {
    return judged_after([&](Report& report) { edit(report.devices.front().machine); }, 30);
  };
  const words::Comparison masked =
      confined([](Machine& machine) { machine.topology.cpus.resize(2); });
  CHECK(masked.exit_code() == ExitCode::inconclusive);
  CHECK(masked.lost_hardware.empty());
  CHECK_THAT(masked.summary, mentions("2 usable CPUs, the baseline had 8"));
  const words::Comparison limited =
      confined([](Machine& machine) { machine.limits.quota = {.cpus = 2.5}; });
  CHECK(limited.verdict() == inconclusive);
  CHECK_THAT(limited.summary, mentions("2 quota-limited CPUs"));
  CHECK(confined([](Machine& machine) {
          machine.topology.cpus.resize(2);
          machine.topology.nodes.resize(1);
          machine.topology.memory /= 2;
        }).verdict() == inconclusive);
  // Memory that is gone from nodes that are all in sight is lost, whatever the mask.
  CHECK(confined([](Machine& machine) {
          machine.topology.cpus.resize(2);
          machine.topology.memory /= 2;
        }).verdict() == regression);
}

TEST_CASE("a twin passes, whatever its name, ids, variant and reserved memory") {
  const words::Comparison comparison = judged_after([](Report& report) {
    report.host = "node2";
    DeviceReport& cpu = report.devices.front();
    for (Cpu& each : cpu.machine.topology.cpus) each.id += 8;
    cpu.machine.topology.memory -= 300 * mib;
    cpu.fingerprint = "b";
    cpu.conditions.governor = "powersave";
    figures_of(report).fastest.variant = "narrow";
    report.results[0].footprint_bytes *= 2;
    report.config["budget"] = "9s";
  });
  CHECK(comparison.verdict() == pass);
  CHECK(comparison.remarks() ==
        std::vector<std::string>{"Changed: governor is powersave, was performance."});
}

TEST_CASE("a result that was ok and has no figures now is a regression") {
  CHECK(judged_after([](Report& report) { report.results.clear(); }).verdict() == regression);
  for (const Cause cause : {Cause::wrong_result, Cause::device_error, Cause::not_applicable}) {
    const words::Comparison comparison = judged_after([&](Report& report) {
      report.results[0] = {.id = report.results[0].id, .outcome = NoFigure{cause, "why"}};
    });
    CHECK(comparison.verdict() == regression);
    CHECK_THAT(comparison.results.at(0).reason, mentions("why"));
  }
  CHECK(judged_after([](Report& report) {
          report.results.push_back(
              {.id = id_of("cpu/new/one"), .outcome = NoFigure{Cause::device_error}});
        }).verdict() == regression);
}

TEST_CASE("another model, method or workload is not comparable, whatever else is wrong") {
  const auto mismatch = [](void (*edit)(Report&)) {
    const words::Comparison comparison = judged_after(
        [&](Report& report) {
          edit(report);
          report.devices.front().machine.topology.cpus.resize(1);
        },
        1);
    CHECK(comparison.verdict() == not_comparable);
    return comparison.summary;
  };
  CHECK_THAT(mismatch([](Report& report) { report.devices[0].name = "Model B"; }),
             mentions("Model B"));
  CHECK_THAT(mismatch([](Report& report) { report.devices[0].conditions.cpu_signature = "9"; }),
             mentions("(9)"));
  CHECK_THAT(mismatch([](Report& report) { ++report.method; }), mentions("method"));
  CHECK_THAT(mismatch([](Report& report) { report.config["size"] = mib; }), mentions("--size"));
  CHECK(judged_after([](Report& report) { shrink_into_cache(report.results[0]); }).verdict() ==
        not_comparable);
  std::vector<Report> unlike = reports_of({100, 100});
  unlike.front().devices[0].name = "Model B";
  CHECK(worded(steady_baseline(), unlike, {}).verdict() == not_comparable);
}

TEST_CASE("a result must be of the same work in every run, and be skipped as often as before") {
  std::vector<Report> runs = reports_of({100, 100});
  shrink_into_cache(runs[0].results[0]);
  CHECK(worded(steady_baseline(), runs, {}).verdict() == not_comparable);
  CHECK(judged_after([](Report& report) { report.results[0].higher_is_better = false; }, 30)
            .verdict() == not_comparable);
  std::vector<Report> baseline = steady_baseline();
  baseline[0].results[0] = {.id = id_of("cpu/bandwidth/r0"),
                            .outcome = NoFigure{Cause::not_applicable}};
  CHECK(worded(baseline, std::span(baseline).first(1), {}).verdict() == regression);
}

TEST_CASE("a stray report neither sets the workload nor hides a loss") {
  std::vector<Report> baseline = steady_baseline();
  Report& stray = baseline.emplace_back(baseline[0]);
  stray.created_at = "2027-01-01T00:00:00Z";
  stray.config["size"] = mib;
  CHECK(usual_of_model(baseline, stray) == &baseline[5]);
  CHECK_THAT(worded(baseline, reports_of({100}), {}).notes.at(0), mentions("other workloads"));
  stray.config.erase("size");
  Topology& topology = stray.devices[0].machine.topology;
  topology.cpus.resize(topology.installed_cpus = 4);
  CHECK_THAT(worded(baseline, std::span(baseline).last(1), {}).lost_hardware.at(0),
             mentions("4 usable CPUs, was 8"));
}

TEST_CASE("an empty comparison never passes") {
  const std::array nothing{report_of({})};
  CHECK(worded(nothing, nothing, {}).verdict() == not_comparable);
  CHECK(worded(nothing, reports_of({100}), {}).verdict() == not_comparable);
}

TEST_CASE("a mixed baseline is judged by its reports of the same model and size") {
  std::vector<Report> mixed = steady_baseline();
  for (const Report& other : reports_of({300, 300}))
    mixed.emplace_back(other).devices[0].name = "Model B";
  for (const Report& small : reports_of({50, 50, 50}))
    mixed.emplace_back(small).devices[0].machine.topology.cpus.resize(4);
  CHECK(worded(mixed, reports_of({100}), {}).matching_reports == 6);
  CHECK(worded(mixed, reports_of({50}), {}).verdict() == regression);
  CHECK(worded(mixed, std::span(mixed).last(1), {}).verdict() == pass);
}

TEST_CASE("busy runs are left out if they are few, and otherwise no figure decides") {
  const auto verdict = [](std::initializer_list<double> values, std::size_t busy) {
    std::vector<Report> runs = reports_of(values);
    for (Report& run : std::span(runs).first(busy)) figures_of(run).doubts.add(Doubt::busy);
    return worded(steady_baseline(), runs, {}).verdict();
  };
  CHECK(verdict({50, 100, 100}, 1) == pass);
  CHECK(verdict({50, 100}, 1) == inconclusive);
  CHECK(verdict({50, 50, 50}, 1) == inconclusive);
  CHECK(verdict({50, 50, 50, 50}, 1) == regression);

  std::vector<Report> busy = reports_of({100});
  figures_of(busy[0]).doubts.add(Doubt::busy);
  CHECK(worded(busy, reports_of({100}), {}).verdict() == inconclusive);
  CHECK(worded(busy, reports_of({100}), {.floors = {{"*", {101, "b/s"}}}}).verdict() == regression);

  std::array half_busy{report_of(std::array{10.0, 100.0})};
  figures_of(half_busy[0], 1).doubts.add(Doubt::busy);
  CHECK(worded(std::array{report_of(std::array{100.0, 100.0})}, half_busy, {}).verdict() ==
        inconclusive);
}

TEST_CASE("once any figure was busy, a regression of another takes three runs") {
  const std::vector baseline(6, report_of(std::vector(9, 100.0)));
  std::vector runs(3, report_of(std::vector(9, 50.0)));
  const auto last_of = [&](std::size_t count) {
    return judge(baseline, std::span(runs).first(count), {}).results.back();
  };
  CHECK(last_of(1).verdict() == regression);
  figures_of(runs.front()).doubts = {Doubt::busy};
  CHECK((last_of(2).verdict() == inconclusive && last_of(2).open));
  CHECK(last_of(3).verdict() == regression);
}

TEST_CASE("a metric, which only the first run has, regresses although a later run was busy") {
  const auto with_metric = [](double value) {
    Report report = report_of(std::vector(9, 100.0));
    report.results.push_back(
        {.id = {"app", "metric", "rate"}, .unit = "op/s", .outcome = Figures{{.value = value}}});
    return report;
  };
  std::array runs{with_metric(25), report_of(std::vector(9, 100.0))};
  figures_of(runs.back()).doubts = {Doubt::busy};
  CHECK(judge(std::vector(6, with_metric(100)), runs, {}).results.back().verdict() == regression);
}

TEST_CASE("slow runs that lacked huge pages neither join a baseline nor blunt one") {
  const auto runs = [](std::size_t count, double value, double huge_share) {
    Report report = report_of(std::array{value});
    figures_of(report).pages.huge = huge_share;
    return std::vector(count, report);
  };
  std::vector<Report> baseline = runs(10, 100, 1);
  CHECK(objection_to(baseline, runs(10, 70, 0), {}));
  std::ranges::copy(runs(8, 70, 0), std::back_inserter(baseline));
  CHECK(judge(baseline, runs(3, 75, 1), {}).verdict() == regression);
}

TEST_CASE("a wrong result fails a check even if the baseline is of another model") {
  std::vector<Report> runs = reports_of({100});
  runs.front().devices.front().name = "Another";
  CHECK(judge(steady_baseline(), runs, {}).verdict() == not_comparable);
  runs.front().results.front().outcome = NoFigure{Cause::wrong_result, "a bad sum"};
  CHECK(judge(steady_baseline(), runs, {}).verdict() == regression);
}

TEST_CASE("a busy check is told of a busy baseline, and of --allow unless it has that") {
  std::vector<Report> busy = reports_of({100});
  figures_of(busy[0]).doubts.add(Doubt::busy);
  CHECK_THAT(worded(busy, busy, {}).results.at(0).reason, mentions("record a new one"));
  const words::Comparison plain = worded(steady_baseline(), busy, {});
  CHECK_THAT(plain.results.at(0).reason, mentions("was busy") && !mentions("baseline"));
  CHECK_THAT(plain.notes.at(0), mentions("--allow"));
  CHECK(worded(steady_baseline(), busy, {.allowed = {inconclusive}}).notes.at(0) ==
        "Measure again when the machine is quiet.");
}

TEST_CASE("allowing a verdict changes the exit status alone, and hides no other") {
  words::Comparison comparison;
  comparison.results = {{{}, inconclusive}, {{}, not_comparable}};
  CHECK(comparison.exit_code() == ExitCode::not_comparable);
  comparison.allowed = {not_comparable};
  CHECK(comparison.exit_code() == ExitCode::inconclusive);
  comparison.allowed.insert(inconclusive);
  CHECK(comparison.exit_code() == ExitCode::ok);
  CHECK(comparison.verdict() == not_comparable);
  comparison.results.push_back({{}, regression});
  CHECK(comparison.exit_code() == ExitCode::hardware_fault);
}

TEST_CASE("what a baseline says that it detects is where the verdict turns") {
  const auto baseline = reports_of({85, 115, 100, 90, 110, 100});
  const Sensitivity said = sensitivities(baseline, 1).at(0);
  CHECK(said.low == Approx(said.mean * (1 - said.detectable)));
  CHECK(worded(baseline, reports_of({said.low * 1.01}), {}).verdict() == pass);
  CHECK(worded(baseline, reports_of({said.low * 0.99}), {}).verdict() == regression);
}

TEST_CASE("the typical report has the configurations that most have") {
  std::vector<Report> reports = reports_of({1, 2, 3});
  figures_of(reports[2]).fastest.variant = "lucky";
  reports[1].created_at = "2026-01-02T00:00:00Z";
  reports[2].created_at = "2026-01-03T00:00:00Z";
  const std::vector<Run> runs = runs_of(reports);
  CHECK(typical_run(addresses_of(runs)).report == &reports[1]);
}

}  // namespace
}  // namespace cubeprobe::gate
