#include "probes/support/gpu/gpu_context.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "kernels/stream/pattern.hpp"
#include "probes/support/passes.hpp"

namespace cubeprobe::probes {
namespace {

bool is_timed_by_host(const Case& what) {
  const ResultKind kind = what.result.description.kind;
  return kind == ResultKind::launch || kind == ResultKind::transfer;
}

std::optional<Caution> other_work_on(const Gpu& gpu, GpuMonitor& monitor, const std::string& name) {
  monitor.look();
  if (monitor.has_other_processes())
    return Caution{name + " was busy: another process was using it. The hardware may do better.",
                   {Doubt::busy}};
  // Other jobs may be hidden, so infer one from more memory in use than a desktop takes.
  if (gpu.memory_taken() <= std::max(2 * gib, gpu.facts().memory / 5)) return std::nullopt;
  return Caution{
      fmt::format("{} may have been busy: {} of its memory was in use. The hardware may do better.",
                  name, format_size(gpu.memory_taken())),
      {Doubt::busy}};
}

}  // namespace

Plan GpuContext::start(const Plan& plan, DeviceReport& /*device*/) {
  if (chosen_.missing) return plan;
  machine_ = plan.machine;
  near_.emplace(machine_, node_of_gpu(chosen_.facts));
  try {
    gpu_ = open_gpu(chosen_.facts);
    stream_ = gpu_->open_timed_stream();
  } catch (const Unavailable& error) {
    chosen_.missing = error.what();
    chosen_.refused = dynamic_cast<const Refused*>(&error) != nullptr;
  }
  return plan;
}

void GpuContext::admit(const Plan& plan, const Case& what) {
  others_.clear();
  if (chosen_.missing && chosen_.refused) throw Refused("{}", *chosen_.missing);
  if (chosen_.missing) throw Unavailable("{}", *chosen_.missing);
  // A GPU's driver refuses what doesn't fit, but the host's kernel would kill the process.
  const auto free = plan.machine.limits.free_memory;
  if ((facts().shares_host_memory || is_timed_by_host(what)) && free &&
      what.layout.footprint() > *free) {
    throw Refused("it needs {} of the host's memory, and only {} is free",
                  format_size(what.layout.footprint()), format_size(*free));
  }
}

std::optional<Caution> GpuContext::inspect() {
  std::optional<Caution> caution = other_work_on(*gpu_, monitor_, "The GPU");
  for (auto& [gpu, monitor] : others_) {
    if (!caution) caution = other_work_on(*gpu, monitor, gpu->facts().id());
  }
  return caution;
}

const std::optional<GpuStatus>& GpuContext::status() {
  monitor_.count_errors();
  return monitor_.status();
}

std::shared_ptr<Gpu> GpuContext::share(const GpuFacts& gpu) {
  if (gpu.id() == facts().id()) return gpu_;
  return others_.emplace_back(open_gpu(gpu), GpuMonitor(gpu)).first;
}

Activity GpuContext::activity(const Plan& plan, const Step& step) const {
  if (!facts().is_cpu && !is_timed_by_host(step.what)) return {};
  return activity_around(plan.machine.topology.cpus, read_cpu_counters(plan.machine.limits));
}

bool GpuContext::warm_up(const GpuPass& pass) {
  if (pass.each >= std::chrono::milliseconds(5)) return false;
  pass.launch();
  stream_->wait();
  return true;
}

Sample GpuContext::time(GpuPass& pass, Seconds about) {
  // The clock starts some microseconds before the first launch arrives, which must count for
  // little.
  constexpr Seconds shortest = std::chrono::milliseconds(1);
  // A driver's queue holds about a thousand launches.
  constexpr double most_passes = 500;
  const double wanted = pass.each == Seconds{}
                            ? 1
                            : std::clamp(std::max(about, shortest) / pass.each, 1.0, most_passes);
  // Two in-place launches undo each other, so an even number would look like none.
  const int count = static_cast<int>(wanted) / 2 * 2 + 1;
  stream_->start_clock();
  for (int done = 0; done < count; ++done) pass.launch();
  const Seconds elapsed = stream_->stop_clock();
  if (elapsed <= Seconds{}) throw Unavailable("the device's clock did not advance");
  pass.each = elapsed / count;
  if (steady_time() > next_look_) {
    monitor_.look();
    next_look_ = steady_time() + std::chrono::milliseconds(200);
  }
  return {pass.work * count, elapsed};
}

double gpu_effort(const GpuFacts& gpu, const Layout& layout) {
  return gpu.is_cpu ? effort_of_passes(3 * layout.footprint() / gpu.multiprocessors, 1) : 1;
}

std::vector<std::uint32_t> pattern_period(std::uint64_t first,
                                          void (*fill)(std::span<float>, std::uint64_t)) {
  std::vector<float> values(4093);
  (fill == nullptr ? fill_pattern : fill)(values, first);
  std::vector<std::uint32_t> words;
  for (const float value : values) words.push_back(std::bit_cast<std::uint32_t>(value));
  return words;
}

std::vector<int> load_widths(const GpuFacts& gpu) {
  if (backend_of(gpu.id()) == "cuda") return {cuda_widths.begin(), cuda_widths.end()};
  if (gpu.is_cpu) return {opencl_widths.rbegin(), opencl_widths.rend()};
  return {opencl_widths.begin(), opencl_widths.end()};
}

std::vector<GpuVariant> chain_variants(const GpuFacts& gpu) {
  std::vector widths = gpu.is_cpu ? std::vector{16, 8} : std::vector{1, 2, 4};
  if (backend_of(gpu.id()) == "cuda") widths = {1};
  std::vector<GpuVariant> variants;
  // More cubes make a longer launch, so its ramp-up and tail count for less.
  for (const std::uint32_t cubes : {16U, 64U}) {
    for (const int width : widths) {
      for (const int chains : gpu_chain_counts) variants.push_back({width, chains, cubes});
    }
  }
  return variants;
}

Variant describe_gpu_variant(const GpuVariant& variant, char unroll_letter) {
  const auto [width, unroll, cubes] = variant;
  return {fmt::format("w{}/{}{}{}", width, unroll_letter, unroll,
                      cubes == 0 ? "" : fmt::format("/c{}", cubes)),
          {width, unroll, static_cast<int>(cubes)}};
}

Benchmark only_candidate(std::string variant, const std::function<Sample(Seconds)>& run) {
  // The first samples are slow, so run two now. They also show how many passes a sample needs.
  const auto verify = [run] {
    run({});
    run({});
  };
  return {{{std::move(variant), {0}}}, [run, verify](Choice) { return Candidate{run, verify}; }};
}

}  // namespace cubeprobe::probes
