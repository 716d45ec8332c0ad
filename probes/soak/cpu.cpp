// A soak of the CPU: every worker checks its own part of the memory, and runs multiply-adds.
#include "kernels/compute/peak.hpp"
#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"
#include "lib/machine/read_platform.hpp"
#include "probes/engine/time_series.hpp"
#include "probes/soak/soak.hpp"
#include "probes/soak/yielding_memory.hpp"
#include "probes/support/cpu/core_meter.hpp"
#include "probes/support/cpu/host_context.hpp"

namespace cubeprobe::probes::soak {
namespace {

// The rest is left to the kernel and to daemons, which may grow during the hours of a soak.
constexpr double share_of_free_memory = 0.85;
constexpr Bytes least_for_a_worker = 64 * kib;

Bytes part_of(Bytes bytes, double share) {
  return round_down(static_cast<Bytes>(static_cast<double>(bytes) * share), 4 * kib);
}

Bytes default_footprint(const Scope& scope) {
  const auto free = free_for_process(scope.machine);
  if (!free) throw Unavailable("the system doesn't say how much memory is free; give --size");
  const Bytes own = 32 * mib + scope.workers * mib + 2 * scope.machine.limits.huge_page_bytes;
  return part_of(*free - std::min(*free, own), share_of_free_memory);
}

// Divides `total` between the workers' nodes, in proportion to their free memory. If pages can't
// be placed on those nodes, there is one share for all of them.
std::vector<Share> share_out(const Scope& scope, Bytes total) {
  const auto& free_on_node = scope.machine.limits.free_on_node;
  std::vector<Share> shares;
  Bytes free = 0;
  for (const std::vector<Cpu>& group : group_by(scope.cpus(), &Cpu::node)) {
    const std::optional<NodeId> node = group.front().node;
    if (!node || !places_locally(scope.machine, *node) || !free_on_node.contains(*node))
      return {{std::nullopt, total, scope.caches.total()}};
    shares.push_back(
        {node, free_on_node.at(*node), scope.caches.share_of_node(scope.cpus(), node)});
    free += shares.back().array_bytes;
  }
  double part = static_cast<double>(total) / static_cast<double>(std::max<Bytes>(free, 1));
  // The default total also counts the free memory of nodes that have no workers.
  if (!scope.request.size) part = std::min(part, share_of_free_memory);
  for (Share& share : shares) share.array_bytes = part_of(share.array_bytes, part);
  return shares;
}

Layout soaked_layout(const Scope& scope) {
  const std::optional<Bytes> size = scope.request.size;
  Layout layout{.arrays = 1,
                .shares = share_out(scope, size ? *size : default_footprint(scope)),
                .caches = scope.caches};
  for (const Share& share : layout.shares) {
    if (share.array_bytes >= scope.workers * least_for_a_worker) continue;
    if (size) {
      throw UsageError("--size {} is too small for {}", format_size(*size),
                       counted(scope.workers, "worker"));
    }
    throw Unavailable("too little memory is free{} for a soak",
                      share.node ? fmt::format(" on NUMA node {}", *share.node) : "");
  }
  return layout;
}

// The widest vectors draw the most power.
Chains heaviest_chains(const std::optional<Isa>& isa) {
  for (const Chains& chains : chains_for(ElementType::f32)) {
    if (!isa || chains.isa.name == isa->name) return chains;
  }
  throw Unavailable("this build has no compute loop for that --isa");
}

// Multiply-adds on every worker, which also measure each core's clock.
class CoreLoad {
 public:
  CoreLoad(CpuContext& context, Chains chains) : context_(context), chains_(std::move(chains)) {}

  Sample run(Seconds about) {
    const std::span<const Cpu> cpus = context_.cpus();
    const std::vector<Tally> tallies =
        context_.run_chains(chains_, operands_, first_workers(cpus.size()), about);
    for (std::size_t worker = 0; worker < tallies.size(); ++worker) {
      if (tallies[worker].wrong > 0)
        throw WrongResult("CPU {} gave a wrong sum of products", cpus[worker].id);
      if (const std::uint64_t hertz = tallies[worker].clock_hz; hertz > 0)
        clocks_.add({}, static_cast<double>(hertz));
    }
    cores_.record(cpus, tallies, chains_operations(chains_, operands_));
    return sample_of(tallies, chains_operations(chains_, operands_));
  }

  // The mean clock since the last call.
  std::optional<double> take_clock() {
    const TimeSeries taken = std::exchange(clocks_, {});
    return taken.empty() ? std::nullopt : std::optional(taken.mean());
  }

  void add_cores(Result& result) const {
    if (Figures* const figures = result.figures()) figures->cores = cores_.figures();
  }

 private:
  CpuContext& context_;
  Chains chains_;
  ChainOperands operands_ = peak_operands(ElementType::f32);
  TimeSeries clocks_;
  CoreMeter cores_;
};

OpenedTimeline open_cpu_soak(CpuContext& context, const Layout& layout, const Chains& chains) {
  const auto memory = std::make_shared<YieldingMemory>(context.host().device(), layout);
  const auto load = std::make_shared<CoreLoad>(context, chains);
  const Phase checking{.variant = "check+write",
                       .run = [=](Seconds about) { return memory->check(about); },
                       .complete = [=](Result& result) { memory->add_coverage(result); }};
  const Phase computing{.variant = fmt::format("{}/{}c", chains.isa.name, chains.count),
                        .run = [=](Seconds about) { return load->run(about); },
                        .complete = [=](Result& result) { load->add_cores(result); }};
  const Sensor clock{[=] { return load->take_clock(); }, "the clock could not be measured"};
  const Sensor temperature{[] { return read_cpu_temperature(); },
                           "the kernel offers no sensor for the CPU"};
  return {.fill = [=](Seconds about) { return memory->fill(about); },
          .finish_filling = [=] { return memory->finish_filling(); },
          .between_samples = [=] { memory->yield_if_needed(); },
          .phases = {checking, computing},
          .sensors = {clock, temperature}};
}

}  // namespace

std::vector<Case> cpu_cases(const Scope& scope) {
  if (scope.request.workers && scope.request.workers->size() > 1)
    throw UsageError("a soak takes one count for --workers");
  Case what = soak_case();
  what.layout = soaked_layout(scope);
  what.workers = FirstWorkers{scope.workers};
  what.method =
      Timeline{on_cpu([layout = what.layout, chains = heaviest_chains(scope.request.isa)](
                          CpuContext& context) { return open_cpu_soak(context, layout, chains); })};
  ResultSpec& compute = what.extras.front().spec;
  compute.core_bound = true;
  compute.description.subject = Subject::core_rates;
  return {what};
}

}  // namespace cubeprobe::probes::soak
