#include "model/hardware.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

namespace cubeprobe::probes {
namespace {

constexpr double remote_speed = 0.6;
constexpr double two_threads_on_memory = 1.1;  // A core's rate with two threads, over one.

// Both are fitted to measured curves. A cluster's link is full all at once, while memory's latency
// rises long before its bandwidth runs out.
constexpr double sharpness_of_link = 8;
constexpr double sharpness_of_memory = 2.5;

using L3Id = std::pair<unsigned, std::optional<NodeId>>;

L3Id l3_of(const Cpu& cpu) {
  return {cpu.cluster, cpu.node};
}

// The share of a working set that a cache keeps. It falls to none at `gone` times its size.
double kept(double working_set, double size, double gone) {
  const double left = 1 - std::log(working_set / size) / std::log(gone);
  return std::pow(std::clamp(left, 0.0, 1.0), 2);
}

// Each level's share of the loads. An L3 keeps part of an oversized set, and what the L2s evict.
ByLevel shares_from(const TrueHardware& hardware, double on_core, double on_l3, double l3_cores) {
  const auto l2 = static_cast<double>(hardware.l2);
  const double in_l1 = kept(on_core, static_cast<double>(hardware.l1), 1.5);
  const double in_l2 = kept(on_core, l2, 1.5);
  const double in_l3 =
      std::max(in_l2, kept(on_l3, static_cast<double>(hardware.l3) + l2 * l3_cores, 3));
  return {in_l1, in_l2 - in_l1, in_l3 - in_l2, 1 - in_l3};
}

std::size_t rank_of(const Isa& isa) {
  const std::vector<Isa> isas = supported_isas();
  const auto found = std::ranges::find(isas, isa.name, &Isa::name);
  return found == isas.end()
             ? 0
             : std::min<std::size_t>(static_cast<std::size_t>(found - isas.begin()), 2);
}

// A loop's share of a core's best rate. From memory, a plain loop on narrow vectors gets 0.37.
ByLevel speed_of(const LoopVariant& loop) {
  if (loop.stores == Stores::libc) return {0.8, 0.8, 0.8, 0.6};
  constexpr std::array<ByLevel, 3> by_width{
      {{1, 1, 1, 1}, {0.6, 0.8, 0.9, 0.9}, {0.3, 0.5, 0.7, 0.7}}};
  constexpr std::array<ByLevel, 4> by_streams{
      {{1, 0.97, 0.9, 0.7}, {0.98, 1, 1, 0.9}, {0.9, 0.95, 0.97, 1}, {0.8, 0.9, 0.9, 0.93}}};
  // The last prefetch asks the outer caches not to keep a line, so it wins in L2 and loses in L3.
  constexpr std::array<ByLevel, 4> by_prefetch{
      {{1, 0.92, 0.9, 0.75}, {0.8, 0.95, 0.97, 0.97}, {0.8, 0.9, 1, 1}, {0.8, 1, 0.4, 0.95}}};
  ByLevel speed{1, 1, 1, 1};
  for (const ByLevel& factor :
       {by_width.at(rank_of(loop.isa)),
        by_streams.at(static_cast<std::size_t>(std::countr_zero(loop.streams))),
        by_prefetch.at(static_cast<std::size_t>(loop.prefetch))}) {
    speed = {speed.l1 * factor.l1, speed.l2 * factor.l2, speed.l3 * factor.l3,
             speed.memory * factor.memory};
  }
  return speed;
}

// Scales down the demands of workers that have the same key to fit `limit`, with a knee that is
// the rounder the less its `sharpness`.
template <typename Key>
void share_limit(std::vector<double>& demands, std::span<const WorkerData> workers, Key key_of,
                 double limit, double sharpness) {
  std::map<decltype(key_of(workers.front())), double> met;
  for (std::size_t at = 0; at < workers.size(); ++at) met[key_of(workers[at])] += demands[at];
  for (auto& [key, total] : met)
    total = std::pow(1 + std::pow(total / limit, sharpness), -1 / sharpness);
  for (std::size_t at = 0; at < workers.size(); ++at) demands[at] *= met.at(key_of(workers[at]));
}

struct CoreUse {
  double threads = 0;
  double working_set = 0;
};

std::vector<double> memory_rates(const TrueHardware& hardware, std::span<const WorkerData> workers,
                                 const std::map<unsigned, CoreUse>& cores, double speed,
                                 double useful_share, double most_by_stores) {
  std::map<std::optional<NodeId>, std::size_t> on_node;
  for (const WorkerData& worker : workers) ++on_node[worker.node];
  std::vector<double> rates;
  for (const auto& [cpu, node, working_set] : workers) {
    const double threads = cores.at(cpu.core).threads;
    const std::size_t count = on_node.at(node);
    const std::vector<double>& measured = hardware.measured_node_rates;
    // The measured curves are of plain loops, so here no loop is much better than another.
    const double own = measured.empty() ? hardware.core_rate.memory * speed *
                                              (threads > 1 ? two_threads_on_memory / threads : 1)
                                        : measured.at(count - 1) / static_cast<double>(count) *
                                              std::pow(speed, 0.1);
    rates.push_back(own * (node == cpu.node ? 1 : remote_speed));
  }
  if (!hardware.measured_node_rates.empty()) return rates;
  share_limit(
      rates, workers, [](const WorkerData& each) { return l3_of(each.cpu); },
      std::min(hardware.cluster_limit * useful_share, most_by_stores), sharpness_of_link);
  share_limit(
      rates, workers, [](const WorkerData& each) { return each.node; },
      hardware.node_limit * useful_share, sharpness_of_memory);
  using Part = PlantedFault::Part;
  const PlantedFault& fault = hardware.fault;
  for (std::size_t at = 0; at < workers.size(); ++at) {
    rates[at] *= fault.share_of(Part::node, workers[at].node) *
                 fault.share_of(Part::cluster, workers[at].cpu.cluster) *
                 fault.share_of(Part::all_memory);
  }
  return rates;
}

}  // namespace

std::vector<double> true_rates(const TrueHardware& hardware, const Access& access,
                               const LoopVariant& loop, std::span<const WorkerData> workers) {
  std::map<unsigned, CoreUse> cores;
  std::map<L3Id, CoreUse> l3s;  // Here `threads` counts each core once.
  for (const auto& [cpu, node, working_set] : workers) {
    CoreUse& core = cores[cpu.core];
    CoreUse& l3 = l3s[l3_of(cpu)];
    if (++core.threads == 1) ++l3.threads;
    core.working_set += static_cast<double>(working_set);
    l3.working_set += static_cast<double>(working_set);
  }
  const ByLevel speed = speed_of(loop);
  const bool bypasses = loop.stores == Stores::nontemporal;
  // An ordinary store first fetches its line, which the program's bytes don't count.
  const bool fetches = access.stores() && !bypasses && !access.in_place;
  const double useful_share = access.transfers() / (access.transfers() + (fetches ? 1.0 : 0.0));
  std::vector<double> rates = memory_rates(
      hardware, workers, cores, speed.memory * (hardware.core_pays_for_fetches ? useful_share : 1),
      useful_share, access.stores() ? hardware.cluster_store_limit * access.transfers() : HUGE_VAL);
  for (std::size_t at = 0; at < workers.size() && !bypasses; ++at) {
    const CoreUse& core = cores.at(workers[at].cpu.core);
    const CoreUse& l3 = l3s.at(l3_of(workers[at].cpu));
    const ByLevel share = shares_from(hardware, core.working_set, l3.working_set, l3.threads);
    const ByLevel& best = hardware.core_rate;
    const double from_l3 = std::min(best.l3, hardware.l3_limit / l3.threads) * speed.l3;
    const double in_caches =
        share.l1 / (best.l1 * speed.l1) + share.l2 / (best.l2 * speed.l2) + share.l3 / from_l3;
    rates[at] = 1 / (in_caches * core.threads + share.memory / rates[at]);
  }
  return rates;
}

Seconds true_latency(const TrueHardware& hardware, const WorkerData& chase) {
  const auto bytes = static_cast<double>(chase.working_set);
  const ByLevel share = shares_from(hardware, bytes, bytes, 1);
  const ByLevel& time = hardware.latency;
  return Seconds(share.l1 * time.l1 + share.l2 * time.l2 + share.l3 * time.l3 +
                 share.memory * time.memory / (chase.node == chase.cpu.node ? 1 : remote_speed));
}

std::vector<double> true_flops(const TrueHardware& hardware, const Isa& isa,
                               std::span<const Cpu> workers) {
  std::map<unsigned, double> threads;
  for (const Cpu& cpu : workers) ++threads[cpu.core];
  const double of_core = hardware.core_flops / static_cast<double>(1U << rank_of(isa));
  std::vector<double> rates;
  for (const Cpu& cpu : workers) {
    rates.push_back(of_core / threads.at(cpu.core) *
                    hardware.fault.share_of(PlantedFault::Part::core, cpu.core));
  }
  return rates;
}

}  // namespace cubeprobe::probes
