#include "lib/machine/machine.hpp"

#include <algorithm>
#include <set>

#include "lib/base/error.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/placement.hpp"

namespace cubeprobe {
namespace {

void keep_listed(std::vector<Cpu>& cpus, const std::vector<CpuId>& list) {
  const std::vector<CpuId> allowed = cpu_ids(cpus);
  std::set<CpuId> unmatched(list.begin(), list.end());
  std::erase_if(cpus, [&](const Cpu& cpu) { return unmatched.erase(cpu.id) == 0; });
  if (!unmatched.empty()) {
    throw UsageError("--cpus names {}, but the CPUs that may be used are {}",
                     format_number_list(std::vector(unmatched.begin(), unmatched.end())),
                     format_number_list(allowed));
  }
}

void keep_slice(std::vector<Cpu>& cpus, Slice slice, unsigned Cpu::* member,
                std::string_view noun) {
  std::set<unsigned> present;
  for (const Cpu& cpu : cpus) present.insert(cpu.*member);
  if (slice.skip >= present.size()) {
    throw UsageError("--skip-{}s {} leaves nothing: there {} only {}", lower_case(noun), slice.skip,
                     present.size() == 1 ? "is" : "are", counted(present.size(), noun));
  }
  std::erase_if(cpus, [&](const Cpu& cpu) {
    const auto rank =
        static_cast<std::size_t>(std::distance(present.begin(), present.find(cpu.*member)));
    return rank < slice.skip || (slice.max != 0 && rank - slice.skip >= slice.max);
  });
}

}  // namespace

Machine usable_machine(Topology topology, const Limits& limits, const Slices& slices) {
  std::vector<Cpu>& cpus = topology.cpus;
  if (slices.cpu_list) keep_listed(cpus, *slices.cpu_list);
  if (slices.core_kind == CoreKind::fast) {
    std::erase_if(cpus, [](const Cpu& cpu) { return cpu.kind != 0; });
    if (cpus.empty()) throw UsageError("--core-kind fast leaves nothing: no usable CPU is fast");
  }
  keep_slice(cpus, slices.packages, &Cpu::package, "package");
  keep_slice(cpus, slices.clusters, &Cpu::cluster, "cluster");
  keep_slice(cpus, slices.cpus, &Cpu::id, "CPU");
  cpus = placement_order(cpus);
  if (slices.max_workers != 0) cpus.resize(std::min(cpus.size(), slices.max_workers));
  return {std::move(topology), limits};
}

std::size_t full_launch(const Machine& machine) {
  const std::size_t usable = machine.topology.cpus.size();
  if (!machine.limits.quota) return usable;
  return std::clamp<std::size_t>(static_cast<std::size_t>(machine.limits.quota->cpus), 1, usable);
}

std::span<const Cpu> first_cpus(const Machine& machine, std::size_t workers) {
  return std::span(machine.topology.cpus).first(workers);
}

}  // namespace cubeprobe
