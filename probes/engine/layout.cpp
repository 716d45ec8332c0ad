#include "probes/engine/layout.hpp"

#include <algorithm>
#include <limits>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"

namespace cubeprobe::probes {
namespace {

constexpr Bytes line_bytes = 64;
constexpr Bytes least_array_bytes = 256 * mib;
constexpr Bytes unlimited = std::numeric_limits<Bytes>::max();

Bytes or_unlimited(Bytes known_or_zero) {
  return known_or_zero == 0 ? unlimited : known_or_zero;
}

// Rounded to five binary digits, so that machines that report a few MiB apart run one workload.
Bytes half_of(Bytes memory) {
  return leading_bits(memory / 2, 5);
}

// The size of the node that a share's pages go to, or unlimited if they may go to several.
Bytes node_memory(const Machine& machine, std::optional<NodeId> id) {
  const auto node = std::ranges::find(machine.topology.nodes, id, &NumaNode::id);
  if (node == machine.topology.nodes.end() || !places_locally(machine, node->id)) return unlimited;
  return or_unlimited(node->memory);
}

// The size of the memory-side cache of one node, or of all nodes if `id` is empty.
Bytes memory_side_cache(const Topology& topology, std::optional<NodeId> id) {
  Bytes total = 0;
  for (const NumaNode& node : topology.nodes) {
    if (!id || node.id == *id) total += node.memory_side_cache;
  }
  return total;
}

void allow_for_memory_side_cache(Share& share, const Topology& topology) {
  // Exceeding a larger cache takes minutes of filling, so its figures get a warning instead.
  constexpr Bytes largest_outgrown = 2 * gib;
  share.memory_side_bytes = memory_side_cache(topology, share.node);
  if (share.memory_side_bytes == 0 || share.memory_side_bytes > largest_outgrown) return;
  share.array_bytes += cache_multiple * share.memory_side_bytes;
}

// Keeps the proportions between the shares.
void scale_to(Layout& layout, Bytes footprint) {
  const auto before = static_cast<long double>(layout.footprint());
  for (Share& share : layout.shares) {
    const long double bytes =
        static_cast<long double>(share.array_bytes) * static_cast<long double>(footprint) / before;
    share.array_bytes = round_down(static_cast<Bytes>(bytes), line_bytes);
  }
}

void cap(Layout& layout, const Machine& machine, Bytes memory) {
  const Bytes wanted = layout.footprint();
  for (Share& share : layout.shares) {
    const Bytes most = half_of(node_memory(machine, share.node)) / layout.arrays;
    share.array_bytes = std::min(share.array_bytes, round_down(most, line_bytes));
  }
  if (layout.footprint() > half_of(memory)) scale_to(layout, half_of(memory));
  layout.capped = layout.footprint() < wanted;
}

Bytes usable_memory(const Machine& machine) {
  return std::min(or_unlimited(allowed_memory(machine)), machine.limits.memory.value_or(unlimited));
}

void require_room(const Machine& machine, Bytes size, std::string_view what) {
  const Bytes memory = usable_memory(machine);
  if (size <= memory) return;
  throw Unavailable("{} {} can't fit: {} is {}", what, format_size(size),
                    memory == allowed_memory(machine) ? "the machine's memory" : "the memory limit",
                    format_size(memory));
}

}  // namespace

Bytes Layout::footprint() const {
  Bytes total = 0;
  for (const Share& share : shares) total += share.array_bytes * arrays;
  return total;
}

bool Layout::exceeds_cache() const {
  return std::ranges::all_of(shares, &Share::exceeds_cache);
}

Layout wanted_layout(std::span<const Cpu> cpus, unsigned arrays, const CacheEstimate& caches) {
  const auto worker_sets = group_by(cpus, &Cpu::node);
  Layout layout{.arrays = arrays, .in_arena = true, .caches = caches};
  for (const std::vector<Cpu>& worker_set : worker_sets) {
    const Bytes cached = caches.share_of_node(cpus, worker_set.front().node);
    const Bytes least = divide_up(least_array_bytes, worker_sets.size());
    const Bytes bytes = std::max(cache_multiple * cached, least);
    layout.shares.push_back({worker_set.front().node, round_up(bytes, line_bytes), cached});
  }
  return layout;
}

Layout plan_layout(const Machine& machine, std::size_t workers, unsigned arrays,
                   std::optional<Bytes> size, const CacheEstimate& caches) {
  const std::span<const Cpu> cpus = first_cpus(machine, workers);
  const std::size_t most_workers =
      std::ranges::max(group_by(cpus, &Cpu::node), {}, &std::vector<Cpu>::size).size();
  return fitted(wanted_layout(cpus, arrays, caches), machine, size, most_workers * line_bytes);
}

Share memory_share(std::optional<NodeId> node, Bytes cache_bytes) {
  return {node, round_up(std::max(cache_multiple * cache_bytes, least_array_bytes), line_bytes),
          cache_bytes};
}

Layout fitted(Layout wanted, const Machine& machine, std::optional<Bytes> size, Bytes least) {
  if (size) require_room(machine, *size, "--size");
  for (Share& share : wanted.shares) allow_for_memory_side_cache(share, machine.topology);
  size ? scale_to(wanted, *size) : cap(wanted, machine, usable_memory(machine));
  for (const Share& share : wanted.shares) {
    const Bytes placed = share.array_bytes * wanted.arrays;
    if (const Bytes room = node_memory(machine, share.node); placed > room) {
      throw Unavailable("--size {} can't fit: it puts {} on NUMA node {}, which has {}",
                        format_size(wanted.footprint()), format_size(placed),
                        share.node.value_or(0), format_size(room));
    }
    if (share.array_bytes < least) {
      throw UsageError("--size {} is too small: it makes {} of less than {}",
                       format_size(size.value_or(wanted.footprint())),
                       counted(wanted.arrays * wanted.shares.size(), "array"), format_size(least));
    }
  }
  return wanted;
}

Layout block_layout(const Machine& machine, const CacheEstimate& caches, Bytes array_bytes,
                    unsigned arrays) {
  require_room(machine, array_bytes * arrays, "a tensor of");
  const Share block{std::nullopt, array_bytes, caches.total(),
                    memory_side_cache(machine.topology, std::nullopt)};
  return {.arrays = arrays, .shares = {block}, .caches = caches};
}

Layout gpu_layout(const GpuFacts& gpu, unsigned arrays, std::optional<Bytes> size) {
  // OpenCL drivers may fail to report a last-level cache of up to 256 MiB.
  const bool may_hide = backend_of(gpu.id()) == "opencl" && !gpu.is_cpu;
  const Bytes cache = std::max(gpu.cache_bytes, may_hide ? 256 * mib : 0);
  // At terabytes a second, the gap between two launches is several percent of a shorter pass.
  const Bytes wanted = std::max(cache_multiple * cache, gpu.is_cpu ? least_array_bytes : gib);
  const Bytes most = std::min(half_of(gpu.memory) / arrays, gpu.largest_buffer);
  const Bytes bytes = round_down(size ? *size / arrays : std::min(wanted, most), line_bytes);
  if (bytes == 0) {
    throw UsageError("--size {} is too small: it makes {} of less than {}",
                     format_size(size.value_or(0)), counted(arrays, "array"),
                     format_size(line_bytes));
  }
  return {
      .arrays = arrays, .shares = {{std::nullopt, bytes, cache}}, .capped = !size && most < wanted};
}

}  // namespace cubeprobe::probes
