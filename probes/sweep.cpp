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

// Has `complete` add to each interim report what it adds to the last.
SoakControl with_completed_interims(const SoakControl& control,
                                    std::function<void(Report&)> complete) {
  return {control.stop_requested, [&control, complete = std::move(complete)](Report so_far) {
            complete(so_far);
            control.on_interim(std::move(so_far));
          }};
}

Report measure_cpu(const DevicePlan& planned, PoolOptions pool_options, const Progress& progress,
                   const SoakControl& control) {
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
  const auto add_counts = [](Report& report) {
    if (auto& platform = report.devices.front().platform)
      platform->counts_after = read_event_counts();
  };
  Report report = run_plan(plan, context, std::move(cpu), planned.known, progress,
                           with_completed_interims(control, add_counts));
  add_counts(report);
  return report;
}

Report measure_device(const DevicePlan& planned, const PoolOptions& pool_options,
                      const Progress& progress, const SoakControl& control) {
  if (!planned.gpu) return measure_cpu(planned, pool_options, progress, control);
  GpuContext context(*planned.gpu);
  const auto add_status = [&](Report& report) {
    report.devices.front().gpu_status = context.status();
  };
  Report report = run_plan(planned.plan, context, describe_device(planned), planned.known, progress,
                           with_completed_interims(control, add_status));
  add_status(report);
  if (planned.gpu->missing) report.devices.clear();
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

// Each device's report so far. The threads that drive GPUs share it.
class DeviceReports {
 public:
  explicit DeviceReports(std::span<const DevicePlan> plans) : plans_(plans), parts_(plans.size()) {}

  void set(const DevicePlan& planned, Report part) {
    const std::scoped_lock lock(mutex_);
    part_of(planned) = std::move(part);
  }

  void set_interim(const DevicePlan& planned, Report part, const SoakControl& control) {
    const std::scoped_lock lock(mutex_);
    part_of(planned) = std::move(part);
    control.on_interim(joined({Cause::withheld, "the soak has not reached this device"}));
  }

  // `unreached` is for the results of the devices that have no report.
  Report joined(const NoFigure& unreached) {
    Report report;
    for (const Turn turn : turns_of(plans_)) append(report, of_turn(turn, unreached));
    const Plan& first = plans_.front().plan;
    if (first.request.duration) {
      describe_host(report, first.machine);
      // A soak is whole if its saved seconds reach --duration, so the time to set up must not
      // count.
      report.setup_time = {};
    }
    if (report.devices.empty()) report.devices.push_back(describe_cpu(first.machine));
    return report;
  }

 private:
  std::optional<Report>& part_of(const DevicePlan& planned) {
    return parts_[static_cast<std::size_t>(&planned - plans_.data())];
  }

  // The turn is whole only if every device reached its end, apart from any that failed.
  Report of_turn(Turn turn, const NoFigure& unreached) {
    std::vector<Seconds> sound;
    Seconds longest{};
    Report report;
    for (const DevicePlan& planned : turn) {
      const std::optional<Report>& own = part_of(planned);
      Report part = own ? *own : turn_without_figures({&planned, 1}, unreached);
      longest = std::max(longest, part.measure_time);
      if (exit_code_of(part) == ExitCode::ok) sound.push_back(part.measure_time);
      append(report, std::move(part));
    }
    report.measure_time = sound.empty() ? longest : std::ranges::min(sound);
    return report;
  }

  std::span<const DevicePlan> plans_;
  std::mutex mutex_;
  std::vector<std::optional<Report>> parts_;
};

void measure_turn(Turn turn, DeviceReports& reports, const PoolOptions& pool_options,
                  const Progress& progress, const SoakControl& control) {
  std::mutex showing;
  const Progress one_at_a_time = [&](std::string_view activity, double done) {
    const std::scoped_lock lock(showing);
    progress(activity, done);
  };
  const auto measure_one = [&](const DevicePlan& planned) {
    const SoakControl own{control.stop_requested, [&](Report so_far) {
                            const std::scoped_lock lock(showing);
                            reports.set_interim(planned, std::move(so_far), control);
                          }};
    reports.set(planned, measure_device(planned, pool_options, one_at_a_time, own));
  };
  if (turn.size() == 1) {
    measure_one(turn.front());
    return;
  }
  std::vector<std::future<void>> running;
  for (const DevicePlan& planned : turn) {
    const StopSignalsHeld inherited;  // Only the main thread takes Ctrl-C.
    running.push_back(std::async(std::launch::async, measure_one, std::cref(planned)));
  }
  for (std::future<void>& each : running) each.get();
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
               const Progress& progress, const SoakControl& control) {
  const std::vector<Turn> turns = turns_of(plans);
  const auto count = static_cast<double>(turns.size());
  double turns_done = 0;
  const Progress of_all_turns = [&](std::string_view activity, double done) {
    progress(activity, (turns_done + done) / count);
  };
  DeviceReports reports(plans);
  for (const Turn turn : turns) {
    if (turns_done > 0 && control.stop_requested()) break;
    measure_turn(turn, reports, pool_options, of_all_turns, control);
    ++turns_done;
  }
  return reports.joined({Cause::withheld, "the soak was stopped before it reached the GPUs"});
}

Report report_without_figures(std::span<const DevicePlan> plans, const NoFigure& why) {
  Report report = turn_without_figures(plans, why);
  describe_host(report, plans.front().plan.machine);
  return report;
}

}  // namespace cubeprobe::probes
