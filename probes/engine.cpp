#include "probes/engine.hpp"

#include <algorithm>
#include <random>

#include <spdlog/spdlog.h>

#include "lib/core/number_list.hpp"
#include "lib/results/fingerprint.hpp"
#include "probes/calibrate.hpp"
#include "probes/workbench.hpp"

namespace cubeprobe {
namespace {

// What went wrong in placing workers and pages, which casts doubt on every result.
std::vector<std::string> placement_warnings(const Pool& pool, const Residency& residency) {
  constexpr double most_remote = 0.05;
  std::vector<std::string> warnings;
  if (!pool.pin_failures().empty()) {
    std::vector<CpuId> cpus;
    for (const PinFailure& failure : pool.pin_failures()) cpus.push_back(failure.cpu);
    warnings.push_back(
        fmt::format("Pinning to CPU {} failed ({}), so workers may have run elsewhere.",
                    format_number_list(cpus), pool.pin_failures().front().reason));
  }
  if (const double remote = residency.remote_share.value_or(0); remote > most_remote) {
    warnings.push_back(
        fmt::format("{:.0f}% of the pages are on another NUMA node than their workers. The rate "
                    "may be too low.",
                    remote * 100));
  }
  return warnings;
}

std::optional<CacheEntry> reusable_entry(const Calibration& cached, const Step& step,
                                         const Conditions& conditions) {
  const auto entry = cached.find(step.id);
  const Circumstances now{conditions.power_source, conditions.governor,
                          step.what.layout.exceeds_cache()};
  if (entry == cached.end() || !reusable(entry->second, now)) return std::nullopt;
  return entry->second;
}

// Gives each result its share of the read ceiling, and sets apart what only served as that.
void file_results(Report& report, const Plan& plan, std::span<const Result> results) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Step& step = plan.steps[index];
    Result result = results[index];
    if (step.ceiling && result.figures) {
      if (const auto& read = results[*step.ceiling].figures)
        result.figures->read_ceiling = read->fastest.value;
    }
    const bool apart = step.yardstick && result.status != Status::failed;
    (apart ? report.yardsticks : report.results).push_back(std::move(result));
  }
}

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

  Report report;
  std::vector<Result> results;
  Seconds left{};
  for (const Step& step : plan.steps) {
    if (step.what.skip_reason) {
      results.push_back(unmeasured(step));
      continue;
    }
    const auto entry = reusable_entry(cached, step, cpu.conditions);
    const Seconds search = search_time(step.allowance, left);
    const Seconds expected = step.allowance.measure.most + (entry ? Seconds{} : search);
    const Seconds opened = steady_time();
    Subject subject = step.what.open(bench);
    const Residency residency = step.what.layout.shares.empty() ? Residency{} : bench.residency();
    if (const auto share = residency.huge_page_share) {
      cpu.huge_page_share = std::min(*share, cpu.huge_page_share.value_or(1));
    }

    const Seconds step_start = steady_time();
    spdlog::debug("{}: filled {} in {}, {:.0f}% on huge pages", step.id,
                  format_size(step.what.layout.footprint()), format_time(step_start - opened),
                  residency.huge_page_share.value_or(0) * 100);
    const auto show_progress = [&] {
      const double part = std::min(1.0, (steady_time() - step_start) / expected);
      progress(step.what.name, (static_cast<double>(results.size()) + part) /
                                   static_cast<double>(plan.steps.size()));
    };
    auto [result, searched, measured] =
        calibrate(plan, step, std::move(subject), entry, search,
                  {steady_time, [&] { return read_activity(plan.machine); }, show_progress,
                   std::random_device{}()});
    const std::vector<std::string> misplaced = placement_warnings(pool, residency);
    std::ranges::copy(misplaced, std::back_inserter(result.warnings));
    if (result.figures && result.figures->source != Source::cache && !misplaced.empty()) {
      result.figures->provisional = true;
    }
    spdlog::debug("{}: searched for {}, measured for {}", step.id, format_time(searched),
                  format_time(measured));
    results.push_back(std::move(result));
    report.search_time += searched;
    report.measure_time += measured;
    left += step.allowance.search + step.allowance.measure.most - searched - measured;
  }
  file_results(report, plan, results);
  report.setup_time = steady_time() - start - report.search_time - report.measure_time;
  report.devices.push_back(std::move(cpu));
  return report;
}

}  // namespace cubeprobe
