#include "lib/report/fingerprint.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe {
namespace {

// Describes which CPUs share a package, node, core or cache. Each of those is named by the first
// position in `order` that uses it, so CPUs 8-11 give the same text as 0-3 if they are alike.
std::string structure(std::span<const Cpu> order) {
  std::map<std::pair<char, unsigned>, std::size_t> first_use;
  std::string text;
  for (std::size_t position = 0; position < order.size(); ++position) {
    const auto add = [&](char what, unsigned id) {
      text += fmt::format("{}{}", what, first_use.try_emplace({what, id}, position).first->second);
    };
    const Cpu& cpu = order[position];
    add('p', cpu.package);
    if (cpu.node) add('n', *cpu.node);
    add('g', cpu.cluster);
    add('c', cpu.core);
    for (const Cache& cache : cpu.caches) {
      add('l', cache.id);
      text += fmt::format("={}", cache.bytes);
    }
    text += fmt::format("k{};", cpu.kind);
  }
  return text;
}

}  // namespace

Bytes nominal_memory(Bytes reported) {
  return round_up(reported, std::max<Bytes>(std::bit_floor(reported) / 4, 1));
}

std::string cpu_fingerprint(const Machine& machine, const Conditions& conditions) {
  const Topology& topology = machine.topology;
  std::string description = fmt::format(
      "{}|{}|{}|{}|{:.3f}|{}|{}", method_version,
      topology.model_in_fingerprint.value_or(topology.model), conditions.cpu_signature,
      structure(topology.cpus), machine.limits.quota ? machine.limits.quota->cpus : 0.0,
      nominal_memory(topology.memory + topology.gpu_memory), joined(conditions.simd_features, " "));
  if (const auto policy = policy_as_workload(machine)) description += "|" + *policy;
  return stable_hash(description);
}

std::string gpu_fingerprint(const GpuFacts& gpu) {
  // A partition of a GPU can have the same name as the whole GPU, so its size counts too.
  const std::string description =
      fmt::format("{}|{}|{}|{}|{}|{}", method_version, backend_of(gpu.id()), gpu.name,
                  gpu.multiprocessors, nominal_memory(gpu.memory), gpu.driver);
  return stable_hash(description);
}

}  // namespace cubeprobe
