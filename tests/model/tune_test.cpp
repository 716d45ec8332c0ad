// What `tune` chooses for modelled programs, against the best of every setting.
#include "probes/command/tune.hpp"

#include <set>

#include "lib/machine/worker_set.hpp"
#include "model/machines.hpp"
#include "model/programs.hpp"
#include "probes/command/settings.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes::command {
namespace {

// Runs take half a second when started plainly. They vary by 1.5%, the machine drifts, and one run
// in ten is disturbed.
class NoisyRuns {
 public:
  NoisyRuns(std::function<double(const Advice&)> speed, const Machine& machine, std::uint32_t seed)
      : speed_(std::move(speed)),
        plain_speed_(speed_(advise(machine, ProgramSetting{}))),
        random_(seed) {}

  Tunable tunable(bool gets_huge_pages = false) {
    return {
        "model", "s", true,
        [=, this](const Advice& advice, Seconds /*most*/) { return run(advice, gets_huge_pages); },
        [this] { return now_; }};
  }
  [[nodiscard]] Seconds now() const { return now_; }

 private:
  ProgramRun run(const Advice& advice, bool gets_huge_pages) {
    const double speed = speed_(advice);
    if (speed == 0) return {.status = 1, .failure = "failed with status 1"};
    std::normal_distribution<> normal;
    drift_ = 0.95 * drift_ + 0.01 * normal(random_);
    const double delay = random_() % 10 == 0 ? std::exponential_distribution<>(8)(random_) : 0;
    const Seconds time(0.5 * plain_speed_ / speed *
                       std::exp(drift_ + delay + 0.015 * normal(random_)));
    now_ += time;
    return {{1, time}, time, advice.huge_pages && gets_huge_pages ? 1000U : 100'000U, 0};
  }

  std::function<double(const Advice&)> speed_;
  double plain_speed_;
  std::mt19937 random_;
  Seconds now_{};
  double drift_ = 0;
};

// Every way to start a program, once. Huge pages are left out.
std::vector<Advice> every_setting(const Machine& machine) {
  SettingSpace space(machine);
  space.leave_out_huge_pages();
  std::set<Choice> distinct;
  for (std::size_t threads = 1; threads <= full_launch(machine); ++threads) {
    for (std::size_t variant = 0; variant < space.variants().size(); ++variant)
      distinct.insert(space.canonical({threads, variant}));
  }
  std::vector<Advice> settings;
  for (const Choice choice : distinct)
    settings.push_back(advise(machine, space.setting_of(choice)));
  return settings;
}

struct TuningScore {
  std::size_t cases = 0;
  std::size_t near_best = 0;
  std::size_t false_claims = 0;
  std::size_t runs = 0;
  std::size_t exhaustive_runs = 0;
};

void score_tuning(TuningScore& score, const TrueHardware& hardware, ProgramKind kind,
                  std::span<const Advice> settings, std::uint32_t seed) {
  constexpr std::uint32_t noises = 4;
  constexpr std::size_t runs_of_each_setting = 3;
  std::mt19937 random(seed);
  const ModelledProgram program(kind, hardware, random);
  const Machine& machine = hardware.reported;
  double best = 0;
  for (Advice advice : settings) {
    advice.huge_pages = program.gets_huge_pages();
    best = std::max(best, program.speed(advice));
  }
  for (std::uint32_t noise = 0; noise < noises; ++noise) {
    NoisyRuns runs([&](const Advice& advice) { return program.speed(advice); }, machine,
                   seed * noises + noise);
    const Tuning tuning = tune(runs.tunable(program.gets_huge_pages()), machine,
                               {.may_get_huge_pages = true, .seed = seed * noises + noise});
    const double speed = program.speed(tuning.best.advice);
    CHECK(runs.now() < usual_tuning_budget * 1.05);
    ++score.cases;
    score.near_best += speed >= 0.97 * best ? 1U : 0U;
    score.false_claims +=
        tuning.gain > 0 && speed <= program.speed(tuning.reference.advice) ? 1U : 0U;
    score.runs += tuning.runs;
    score.exhaustive_runs +=
        settings.size() * (program.gets_huge_pages() ? 2 : 1) * runs_of_each_setting;
  }
}

TuningScore score_on_every_machine(std::uint32_t programs, std::uint32_t seed, bool prints) {
  TuningScore total;
  for (const TrueHardware& hardware : modelled_machines()) {
    const std::vector<Advice> settings = every_setting(hardware.reported);
    const TuningScore before = total;
    for (std::size_t kind = 0; kind < program_kind_names.size(); ++kind) {
      for (std::uint32_t each = 0; each < programs; ++each)
        score_tuning(total, hardware, static_cast<ProgramKind>(kind), settings, ++seed);
    }
    const std::size_t cases = total.cases - before.cases;
    if (!prints || cases == 0) continue;
    fmt::print("{}: {} of {} within 3%, {} false claims, {} runs against {}\n", hardware.name,
               total.near_best - before.near_best, cases, total.false_claims - before.false_claims,
               (total.runs - before.runs) / cases,
               (total.exhaustive_runs - before.exhaustive_runs) / cases);
  }
  return total;
}

void check_tuning_score(const TuningScore& score) {
  CHECK(score.near_best * 100 >= score.cases * 95);
  CHECK(score.false_claims * 100 <= score.cases);
  CHECK(score.runs * 5 <= score.exhaustive_runs);
}

TEST_CASE("tune comes within 3% of the best setting, in a fifth of an exhaustive search's runs") {
  check_tuning_score(score_on_every_machine(1, 0, false));
}

TEST_CASE("tune's figures for the manual, on programs drawn at random", "[.tune]") {
  check_tuning_score(score_on_every_machine(8, std::random_device{}() % 1'000'000, true));
}

TEST_CASE("a flat program gets no claim") {
  const Machine machine = guest_that_hides_its_l3().reported;
  std::size_t claims = 0;
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    NoisyRuns runs([](const Advice&) { return 1.0; }, machine, seed);
    const Tuning tuning = tune(runs.tunable(), machine, {.seed = seed});
    claims += tuning.gain > 0 ? 1U : 0U;
    CHECK(tuning.best.advice.plain == (tuning.gain == 0));
  }
  CHECK(claims <= 1);
}

TEST_CASE("a setting that fails is run once, named and never chosen") {
  const Machine machine = epyc_server(2).reported;
  const auto speed = [](const Advice& advice) {
    const auto threads = static_cast<double>(advice.workers);
    return advice.workers == 48 ? 0 : threads / (1 + threads * threads / (48 * 48));
  };
  NoisyRuns runs(speed, machine, 1);
  const Tuning tuning = tune(runs.tunable(), machine, {});
  CHECK(speed(tuning.best.advice) > 0.9 * 24);
  std::size_t failures = 0;
  for (const TriedSetting& tried : tuning.tried) {
    CHECK(tried.failure.empty() == (tried.setting.threads != 48));
    failures += tried.failure.empty() ? 0 : tried.runs;
    CHECK((tried.failure.empty() || tried.runs == 1));
  }
  CHECK(failures > 0);
}

TEST_CASE("a program that refuses a thread for each CPU is tuned from the most that it takes") {
  const Machine machine = epyc_server(2).reported;
  NoisyRuns runs([](const Advice& advice) { return static_cast<double>(advice.workers); }, machine,
                 1);
  Tunable program = runs.tunable();
  program.run = [run = program.run](const Advice& advice, Seconds most) {
    return advice.workers > 100 ? ProgramRun{.status = 2, .failure = "failed"} : run(advice, most);
  };
  const Tuning tuning = tune(program, machine, {});
  CHECK(tuning.reference.setting.threads == 96);
  CHECK(tuning.best.setting.threads == 96);
}

TEST_CASE("tune keeps to a short budget, and then doesn't call the defaults best") {
  const Machine machine = epyc_server(8).reported;
  NoisyRuns runs([](const Advice&) { return 1.0; }, machine, 1);
  const Tuning tuning = tune(runs.tunable(), machine, {.budget = Seconds(8)});
  CHECK(runs.now() < Seconds(9));
  CHECK(tuning.outcome == Tuning::Outcome::out_of_time);
  CHECK(tuning.best.advice.plain);
}

TEST_CASE("a packed layout fills a node, and fast cores come first") {
  const Machine server = epyc_server(8).reported;
  const auto cpus_under = [](const Machine& machine, const ProgramSetting& setting) {
    return cpus_of(machine.topology.cpus,
                   positions_of(machine.topology.cpus, advise(machine, setting).cpus));
  };
  const std::vector<Cpu> packed = cpus_under(server, {24, CpuLayout::packed});
  CHECK(group_by(packed, &Cpu::node).size() == 1);
  CHECK(group_by(packed, &Cpu::core).size() == 24);
  CHECK(group_by(cpus_under(server, {24, CpuLayout::siblings}), &Cpu::core).size() == 12);
  CHECK(group_by(cpus_under(server, {24}), &Cpu::cluster).size() == 24);
  CHECK(advise(server, {24, CpuLayout::packed, true}).interleave.empty());
  CHECK(advise(server, {48, CpuLayout::packed, true}).interleave.size() == 2);
  CHECK(advise(pod_on_epyc().reported, {2, CpuLayout::packed}).cpus.size() == 384);

  // Two cores with SMT, and four small ones that have lower ids.
  Topology hybrid = imagined_machine("pack:1 core:8 pu:1").topology;
  for (Cpu& cpu : hybrid.cpus) {
    cpu.kind = cpu.id < 4 ? 1 : 0;
    if (cpu.id >= 6) cpu.core -= 2;
  }
  const Machine laptop = usable_machine(hybrid, {}, {});
  const SettingSpace space(laptop);
  std::set<std::vector<CpuId>> tried;
  for (const std::vector<Choice>& scan : space.scans({})) {
    for (const Choice choice : scan) tried.insert(advise(laptop, space.setting_of(choice)).cpus);
  }
  CHECK(tried.contains({4, 5}));
  CHECK(tried.contains({4, 6, 5, 7}));
}

}  // namespace
}  // namespace cubeprobe::probes::command
