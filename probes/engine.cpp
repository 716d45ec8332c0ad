#include "probes/engine.hpp"

#include <algorithm>
#include <random>

#include <spdlog/spdlog.h>

#include "lib/core/number_list.hpp"
#include "lib/results/fingerprint.hpp"
#include "probes/calibrate.hpp"
#include "probes/take_survey.hpp"
#include "probes/workbench.hpp"

namespace cubeprobe {
namespace {

// What went wrong in placing workers and pages, which casts doubt on every result.
std::vector<std::string> placement_warnings(const Pool& pool, const Residency& residency) {
  std::vector<std::string> warnings;
  if (!pool.pin_failures().empty()) {
    std::vector<CpuId> cpus;
    for (const PinFailure& failure : pool.pin_failures()) cpus.push_back(failure.cpu);
    warnings.push_back(
        fmt::format("Pinning to CPU {} failed ({}), so workers may have run elsewhere.",
                    format_number_list(cpus), pool.pin_failures().front().reason));
  }
  if (const double remote = residency.remote_share.value_or(0); remote > most_remote_share) {
    warnings.push_back(
        fmt::format("{:.0f}% of the pages are on another NUMA node than their workers. The rate "
                    "may be too low.",
                    remote * 100));
  }
  return warnings;
}

// Runs a plan's steps in order.
class Sweep {
 public:
  Sweep(const Plan& plan, DeviceReport& cpu, Workbench& bench, const Calibration& cached,
        const Progress& progress)
      : plan_(plan), cpu_(cpu), bench_(bench), cached_(cached), progress_(progress) {}

  Report run() {
    Report report;
    for (const Step& planned : plan_.steps) {
      const Step step = readied(planned);
      Outcome outcome = step.what.skip_reason ? Outcome{unmeasured(step)} : measure(step);
      report.search_time += outcome.search_time;
      report.measure_time += outcome.measure_time;
      left_ += step.allowance.search + step.allowance.measure.most - outcome.search_time -
               outcome.measure_time;
      for (Result& result : outcome.results) {
        const Point* const read = fastest_of(step.ceiling);
        if (read != nullptr) set_against_read(result, read->value);
        const bool apart = step.yardstick && result.status != Status::failed;
        (apart ? report.yardsticks : report.results).push_back(result);
        results_.push_back(std::move(result));
      }
      effort_done_ += planned.what.effort;
    }
    return report;
  }

 private:
  // Null if there is no such step, or it gave no figures.
  [[nodiscard]] const Point* fastest_of(std::optional<std::size_t> step) const {
    if (!step) return nullptr;
    const auto& figures = std::ranges::find(results_, plan_.steps[*step].id, &Result::id)->figures;
    return figures ? &figures->fastest : nullptr;
  }

  [[nodiscard]] Step readied(Step step) const {
    if (step.what.skip_reason) return step;
    if (step.what.by_place && !cpu_.pinned) {
      step.what.skip_reason = "the workers are not pinned to their CPUs";
    } else if (const Point* const basis = fastest_of(step.basis)) {
      return completed(std::move(step), {*basis, results_});
    } else if (step.basis) {
      step.what.skip_reason = fmt::format("it builds on {}, which failed", step.what.builds_on);
    }
    return step;
  }

  [[nodiscard]] Calibration reusable_entries(const Step& step) const {
    Calibration found;
    const Conditions& now = cpu_.conditions;
    for (const Result& result : unmeasured(step)) {
      const auto entry = cached_.find(result.id);
      if (entry != cached_.end() &&
          reusable(entry->second, {now.power_source, now.governor, result.exceeds_cache})) {
        found.insert(*entry);
      }
    }
    return found;
  }

  [[nodiscard]] Instruments instruments(const Step& step, Seconds expected) const {
    double total = 0;
    for (const Step& each : plan_.steps) total += each.what.effort;
    const auto show_progress = [this, &step, expected, total, start = steady_time()] {
      const double part = std::min(1.0, (steady_time() - start) / expected);
      progress_(step.id.substr(step.id.find('/') + 1),
                (effort_done_ + part * step.what.effort) / total);
    };
    return {steady_time, [this] { return read_activity(plan_.machine); }, show_progress,
            std::random_device{}()};
  }

  Outcome measure(const Step& step) {
    const Calibration entries = reusable_entries(step);
    const Seconds opened = steady_time();
    const Survey survey = step.what.survey ? step.what.survey(bench_) : Survey{};
    Subject subject = step.what.survey ? Subject{} : step.what.open(bench_);
    Residency residency = step.what.layout.shares.empty() ? Residency{} : bench_.residency();
    if (survey.remote_share) residency.remote_share = survey.remote_share;
    if (const auto share = residency.huge_page_share) {
      cpu_.huge_page_share = std::min(*share, cpu_.huge_page_share.value_or(1));
    }
    spdlog::debug("{}: filled {} in {}", step.id, format_size(step.what.layout.footprint()),
                  format_time(steady_time() - opened));

    const auto entry = entries.empty() ? std::nullopt : std::optional(entries.begin()->second);
    const Seconds search = search_time(step.allowance, left_);
    const Instruments used =
        instruments(step, step.allowance.measure.most + (entry ? Seconds{} : search));
    Outcome outcome = step.what.survey
                          ? take_survey(plan_, step, survey, entries, used)
                          : calibrate(plan_, step, std::move(subject), entry, search, used);
    const std::vector<std::string> misplaced = placement_warnings(bench_.pools().pool(), residency);
    for (Result& result : outcome.results) {
      std::ranges::copy(misplaced, std::back_inserter(result.warnings));
      if (result.figures && result.figures->source != Source::cache && !misplaced.empty()) {
        result.figures->provisional = true;
      }
    }
    spdlog::debug("{}: searched for {}, measured for {}", step.id, format_time(outcome.search_time),
                  format_time(outcome.measure_time));
    return outcome;
  }

  const Plan& plan_;
  DeviceReport& cpu_;
  Workbench& bench_;
  const Calibration& cached_;
  const Progress& progress_;
  std::vector<Result> results_;  // Yardsticks too.
  Seconds left_{};               // Of the allowances so far.
  double effort_done_ = 0;
};

}  // namespace

DeviceReport describe_cpu(const Machine& machine) {
  DeviceReport cpu{.id = "cpu",
                   .name = machine.topology.model,
                   .machine = machine,
                   .conditions = read_conditions(machine.topology.cpus)};
  cpu.fingerprint = cpu_fingerprint(machine, cpu.conditions);
  for (const Isa& isa : supported_isas()) cpu.simd_targets.push_back(isa.name);
  return cpu;
}

Report run_plan(const Plan& plan, DeviceReport cpu, PoolOptions pool_options,
                const Calibration& cached, const Progress& progress) {
  require_free_memory(plan);
  const Seconds start = steady_time();
  if (plan.footprint() > 0) progress(fmt::format("filling {}", format_size(plan.footprint())), 0);

  const std::span<const Cpu> cpus = first_cpus(plan.machine, plan.most_workers);
  pool_options.under_quota = plan.machine.limits.quota.has_value();
  Pool pool(cpu_ids(cpus), pool_options);
  const Pool::Seat seat(pool);
  std::vector<Layout> layouts;
  for (const Step& step : plan.steps) layouts.push_back(step.what.layout);
  Workbench bench(pool, cpus, layouts);
  cpu.pinned = pool.pinned();
  cpu.spinning = pool.spins();
  spdlog::debug("workers on CPUs {}: pinned {}, spinning {}, stacks of {}, the {} scheduler",
                format_number_list(cpu_ids(cpus)), cpu.pinned, cpu.spinning,
                format_size(pool_options.stack_bytes), name_of(pool_options.scheduler));

  Report report = Sweep(plan, cpu, bench, cached, progress).run();
  report.setup_time = steady_time() - start - report.search_time - report.measure_time;
  report.devices.push_back(std::move(cpu));
  return report;
}

}  // namespace cubeprobe
