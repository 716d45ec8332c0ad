#include "probes/sweep.hpp"

#include <future>
#include <mutex>

#include <spdlog/spdlog.h>

#include "lib/base/number_list.hpp"
#include "lib/base/system.hpp"
#include "lib/machine/read_platform.hpp"
#include "lib/report/fingerprint.hpp"
#include "lib/report/memory_bus.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "probes/support/gpu/gpu_context.hpp"

namespace cubeprobe::probes {
namespace {

// The plans that run at the same time.
using Turn = std::span<const DevicePlan>;

// A soak loads all the GPUs at once, as a job would. They need CPUs to drive them, so the CPU has
// a turn of its own. A sweep measures each device alone.
std::vector<Turn> turns_of(std::span<const DevicePlan> plans) {
  std::vector<Turn> turns;
  while (!plans.empty()) {
    const bool together = plans.front().gpu && plans.front().plan.request.duration;
    turns.push_back(plans.first(together ? plans.size() : 1));
    plans = plans.subspan(turns.back().size());
  }
  return turns;
}

void append(Report& report, Report part) {
  report.setup_time += part.setup_time;
  report.search_time += part.search_time;
  report.measure_time += part.measure_time;
  std::ranges::move(part.devices, std::back_inserter(report.devices));
  std::ranges::move(part.results, std::back_inserter(report.results));
  std::ranges::move(part.yardsticks, std::back_inserter(report.yardsticks));
}

Report measure_cpu(const DevicePlan& planned, PoolOptions pool_options, const Progress& progress,
                   const StopRequest& stop_requested) {
  const Plan& plan = planned.plan;
  require_free_memory(plan);  // Check first, since the workers need memory too.
  DeviceReport cpu = describe_cpu_and_platform(plan.machine);
  const std::span<const Cpu> cpus = first_cpus(plan.machine, plan.most_workers);
  pool_options.under_quota = plan.machine.limits.quota.has_value();
  Pool pool(cpu_ids(cpus), pool_options);
  const Pool::CallerPin caller_pin(pool);
  HostContext context(pool, cpus);
  cpu.pinned = pool.pinned();
  cpu.spinning = pool.spins();
  spdlog::debug("workers on CPUs {}: pinned {}, spinning {}, stacks of {}, the {} scheduler",
                format_number_list(cpu_ids(cpus)), cpu.pinned, cpu.spinning,
                format_size(pool_options.stack_bytes), name_of(pool_options.scheduler));
  Report report = run_plan(plan, context, std::move(cpu), planned.known, progress, stop_requested);
  if (auto& platform = report.devices.front().platform)
    platform->counts_after = read_event_counts();
  return report;
}

Report measure_device(const DevicePlan& planned, const PoolOptions& pool_options,
                      const Progress& progress, const StopRequest& stop_requested) {
  if (!planned.gpu) return measure_cpu(planned, pool_options, progress, stop_requested);
  GpuContext context(*planned.gpu);
  Report report = run_plan(planned.plan, context, describe_device(planned), planned.known, progress,
                           stop_requested);
  report.devices.front().gpu_status = context.status();
  if (planned.gpu->missing) report.devices.clear();
  return report;
}

Report measure_together(Turn turn, const Progress& progress, const StopRequest& stop_requested) {
  std::mutex showing;
  const Progress one_at_a_time = [&](std::string_view activity, double done) {
    const std::scoped_lock lock(showing);
    progress(activity, done);
  };
  std::vector<std::future<Report>> running;
  for (const DevicePlan& planned : turn) {
    const StopSignalsHeld inherited;  // Only the main thread takes Ctrl-C.
    running.push_back(std::async(std::launch::async, [&] {
      return measure_device(planned, {}, one_at_a_time, stop_requested);
    }));
  }
  // The turn is whole only if every GPU reached its end, apart from any that failed.
  std::vector<Seconds> sound;
  Seconds longest{};
  Report report;
  for (std::future<Report>& each : running) {
    Report part = each.get();
    longest = std::max(longest, part.measure_time);
    if (exit_code_of(part) == ExitCode::ok) sound.push_back(part.measure_time);
    append(report, std::move(part));
  }
  report.measure_time = sound.empty() ? longest : std::ranges::min(sound);
  return report;
}

Report turn_without_figures(Turn turn, const NoFigure& why) {
  Report report;
  for (const DevicePlan& planned : turn) {
    if (planned.gpu && !planned.gpu->missing) report.devices.push_back(describe_device(planned));
    for (const Step& step : planned.plan.steps)
      std::ranges::move(without_figures(step, why), std::back_inserter(report.results));
  }
  return report;
}

// A soak's findings need the host, whichever devices it ran on.
void describe_host(Report& report, const Machine& machine) {
  if (find_device(report, "cpu") == nullptr)
    report.devices.insert(report.devices.begin(), describe_cpu_and_platform(machine));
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

DeviceReport describe_cpu_and_platform(const Machine& machine) {
  DeviceReport cpu = describe_cpu(machine);
  cpu.platform = read_platform();
  return cpu;
}

DeviceReport describe_gpu(const GpuFacts& gpu) {
  return {.id = gpu.id(), .name = gpu.name, .fingerprint = gpu_fingerprint(gpu), .gpu = gpu};
}

std::optional<MemorySpec> memory_spec_of(const DeviceReport& cpu) {
  const MemoryBus bus = memory_bus_of(cpu);
  const auto rate = usable_bus_rate(cpu, bus);
  if (!rate) return std::nullopt;
  return MemorySpec{(rate == bus.rate() ? "" : "these packages' part of ") + bus.name(), *rate};
}

DeviceReport describe_device(const DevicePlan& planned) {
  return planned.gpu ? describe_gpu(planned.gpu->facts) : describe_cpu(planned.plan.machine);
}

std::vector<DevicePlan> plan_devices(const Machine& machine, Request request, bool with_cpu,
                                     std::span<const ChosenGpu> gpus) {
  const auto devices = static_cast<double>(gpus.size() + (with_cpu ? 1 : 0));
  if (request.budget) *request.budget /= devices;
  if (request.time_limit) *request.time_limit /= devices;
  if (request.duration && with_cpu && !gpus.empty()) *request.duration /= 2;
  for (const ChosenGpu& gpu : gpus) {
    if (!gpu.missing) request.gpus.push_back(gpu.facts);
  }
  std::vector<DevicePlan> plans;
  if (with_cpu) plans.push_back({make_plan(machine, request)});
  for (const ChosenGpu& gpu : gpus) plans.push_back({make_plan(machine, request, gpu.facts), gpu});
  return plans;
}

void repeat_report(std::span<DevicePlan> plans, const Report& repeated,
                   std::optional<Seconds> budget) {
  if (budget) *budget /= static_cast<double>(plans.size());
  for (DevicePlan& planned : plans) {
    Plan& plan = planned.plan;
    const DeviceReport device = describe_device(planned);
    const DeviceReport* const then = find_device(repeated, device.id);
    // The same machine gets the report's array sizes, whatever its caches measure now.
    if (!plan.gpu && then != nullptr && then->fingerprint == device.fingerprint) {
      plan = resized_for(plan, then->assumed_cache_bytes.value_or(plan.caches.reported()));
      plan.to_confirm.reset();
    }
    plan_as_repeat(plan, repeated, budget);
    planned.known = configurations_of(repeated, device);
  }
}

Report measure(std::span<const DevicePlan> plans, const PoolOptions& pool_options,
               const Progress& progress, const StopRequest& stop_requested) {
  const std::vector<Turn> turns = turns_of(plans);
  const auto count = static_cast<double>(turns.size());
  double turns_done = 0;
  const Progress of_all_turns = [&](std::string_view activity, double done) {
    progress(activity, (turns_done + done) / count);
  };
  Report report;
  for (const Turn turn : turns) {
    if (turns_done > 0 && stop_requested()) {
      append(report,
             turn_without_figures(
                 turn, {Cause::withheld, "the soak was stopped before it reached the GPUs"}));
    } else if (turn.size() > 1) {
      append(report, measure_together(turn, of_all_turns, stop_requested));
    } else {
      append(report, measure_device(turn.front(), pool_options, of_all_turns, stop_requested));
    }
    ++turns_done;
  }
  const Plan& first = plans.front().plan;
  if (first.request.duration) {
    describe_host(report, first.machine);
    // A soak is whole if its saved seconds reach --duration, so the time to set up must not count.
    report.setup_time = {};
  }
  if (report.devices.empty()) report.devices.push_back(describe_cpu(first.machine));
  return report;
}

Report report_without_figures(std::span<const DevicePlan> plans, const NoFigure& why) {
  Report report = turn_without_figures(plans, why);
  describe_host(report, plans.front().plan.machine);
  return report;
}

}  // namespace cubeprobe::probes
