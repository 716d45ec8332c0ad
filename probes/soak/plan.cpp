#include "probes/soak/plan.hpp"

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::probes::soak {
namespace {

// The rest is left to the kernel and to daemons, which may grow during the hours of a soak.
constexpr double share_of_free_memory = 0.85;
constexpr Bytes least_for_a_worker = 64 * kib;

Bytes part_of(Bytes bytes, double share) {
  return round_down(static_cast<Bytes>(static_cast<double>(bytes) * share), 4 * kib);
}

Bytes default_footprint(const Machine& machine, std::size_t workers) {
  const auto free = free_for_process(machine);
  if (!free) throw Unavailable("the system doesn't say how much memory is free; give --size");
  const Bytes own = 32 * mib + workers * mib + 2 * machine.limits.huge_page_bytes;
  return part_of(*free - std::min(*free, own), share_of_free_memory);
}

// Shares `total` between the workers' nodes by their free memory. With `may_shrink`, it takes no
// more of a node than of the machine.
std::vector<MemoryNeed> share_out(const Machine& machine, std::span<const Cpu> workers, Bytes total,
                                  bool may_shrink) {
  std::vector<MemoryNeed> buffers;
  Bytes free = 0;
  for (const std::vector<Cpu>& group : group_by(workers, &Cpu::node)) {
    const std::optional<NodeId> node = group.front().node;
    if (!node || !places_locally(machine, *node) || !machine.limits.free_on_node.contains(*node))
      return {{std::nullopt, total}};
    buffers.push_back({node, machine.limits.free_on_node.at(*node)});
    free += buffers.back().bytes;
  }
  double share = static_cast<double>(total) / static_cast<double>(std::max<Bytes>(free, 1));
  if (may_shrink) share = std::min(share, share_of_free_memory);
  for (MemoryNeed& buffer : buffers) buffer.bytes = part_of(buffer.bytes, share);
  return buffers;
}

}  // namespace

Bytes SoakPlan::footprint() const {
  Bytes total = 0;
  for (const MemoryNeed& buffer : buffers) total += buffer.bytes;
  return total;
}

SoakPlan plan_soak(const Machine& machine, const Request& request, Seconds duration) {
  SoakPlan plan{machine, duration, full_launch(machine), {}, request.isa};
  if (request.memory_spec) plan.bus_rate = request.memory_spec->rate;
  if (request.workers && !request.workers->empty()) {
    plan.workers = request.workers->front();
    if (request.workers->size() > 1 || plan.workers > machine.topology.cpus.size()) {
      throw UsageError("a soak takes one count for --workers, of at most {}",
                       machine.topology.cpus.size());
    }
  }
  const Bytes total = request.size ? *request.size : default_footprint(machine, plan.workers);
  plan.buffers = share_out(machine, plan.cpus(), total, !request.size);
  const Bytes least = plan.workers * least_for_a_worker;
  for (const auto& [node, bytes] : plan.buffers) {
    if (bytes >= least) continue;
    if (request.size) {
      throw UsageError("--size {} is too small for {}", format_size(total),
                       counted(plan.workers, "worker"));
    }
    throw Unavailable("too little memory is free{} for a soak",
                      node ? fmt::format(" on NUMA node {}", *node) : "");
  }
  require_free_memory(machine, plan.buffers, plan.workers);
  return plan;
}

}  // namespace cubeprobe::probes::soak
