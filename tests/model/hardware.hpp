// What a modelled machine really is, and the rates and latencies that follow from that. None of it
// is visible to the code under test, which sees only what the machine reports.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "lib/machine/machine.hpp"
#include "lib/machine/platform.hpp"
#include "probes/support/access.hpp"

namespace cubeprobe::probes {

// One figure for each place that data can come from.
struct ByLevel {
  double l1 = 0;
  double l2 = 0;
  double l3 = 0;
  double memory = 0;
};

// A part of the machine that has only `share` of its proper speed.
struct PlantedFault {
  enum class Part { none, node, cluster, core, all_memory };

  Part part = Part::none;
  unsigned id = 0;
  double share = 1;

  [[nodiscard]] double share_of(Part asked, std::optional<unsigned> asked_id = 0) const {
    return part == asked && id == asked_id ? share : 1;
  }
};

// What a host does to its guest.
struct SharedHost {
  // The mean times for which the vCPUs stay in one cluster, and in a cluster each.
  Seconds stay_together{};
  Seconds stay_apart{};
  // The standard deviation of what other guests do to a core's loads from memory. Half of its
  // variance lasts for seconds, and half for minutes.
  double load_drift = 0;
};

struct TrueHardware {
  std::string name;
  Machine reported;
  // The true caches. Each L3 serves one cluster, or the part of one that is in one NUMA node.
  Bytes l1 = 0;
  Bytes l2 = 0;
  Bytes l3 = 0;
  // One core's rate in B/s, with the best loop.
  ByLevel core_rate;
  // Whether a core's own rate from memory also pays for the lines that its ordinary stores fetch.
  bool core_pays_for_fetches = false;
  double l3_limit = 0;                    // The most B/s that one L3 delivers.
  double cluster_limit = 0;               // The most B/s from memory to the cores of one L3.
  double cluster_store_limit = HUGE_VAL;  // The most B/s from those cores to memory.
  double node_limit = 0;                  // The most B/s that one node's memory delivers.
  // If given, a node's rate with 1, 2, 3... of its cores. It replaces the limits on memory above.
  std::vector<double> measured_node_rates;
  ByLevel latency;  // In seconds.
  double core_flops = 0;
  double daemons = 0;          // CPUs' worth of short bursts of work, on any CPU. Less than 1.
  std::size_t neighbours = 0;  // CPUs that other pods keep busy, outside the workers' cores.
  // Whether the process's own time is exact, unlike all the other counters.
  bool exact_own_time = false;
  double clock_hz = 3.55e9;
  std::string signature;  // This and `platform` are reported, like `reported`.
  std::optional<Platform> platform;
  PlantedFault fault;
  std::optional<SharedHost> host;
};

// What one worker streams.
struct WorkerData {
  Cpu cpu;
  std::optional<NodeId> node;  // The node that holds the data.
  Bytes working_set = 0;       // The total over all the arrays.
};

// Each worker's rate in B/s, while all of them run.
std::vector<double> true_rates(const TrueHardware& hardware, const Access& access,
                               const LoopVariant& loop, std::span<const WorkerData> workers);
// The time of one load in a random chase.
Seconds true_latency(const TrueHardware& hardware, const WorkerData& chase);
// Each worker's operations per second.
std::vector<double> true_flops(const TrueHardware& hardware, const Isa& isa,
                               std::span<const Cpu> workers);

}  // namespace cubeprobe::probes
