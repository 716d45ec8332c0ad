#include "lib/report/wording.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"

namespace cubeprobe {
namespace {

// Each distinct warning, prefixed with the names of its results unless there are `all` of them.
std::vector<std::string> with_holders(std::span<const Result> results, std::size_t all,
                                      std::size_t most_names = SIZE_MAX) {
  std::vector<std::string> order;
  std::map<std::string, std::vector<std::string>> holders;
  for (const Result& result : results) {
    for (const std::string& warning : result.warnings) {
      if (!holders.contains(warning)) order.push_back(warning);
      holders[warning].push_back(result.name());
    }
  }
  for (std::string& warning : order) {
    const std::vector<std::string>& names = holders.at(warning);
    if (names.size() != all) warning = fmt::format("({}) {}", some_of(names, most_names), warning);
  }
  return order;
}

std::vector<std::string> grouped_reasons(std::span<const Result> results, Status status,
                                         std::size_t most_names = SIZE_MAX) {
  std::vector<Result> having;
  for (const Result& result : results) {
    if (result.status() == status)
      having.push_back({.id = result.id,
                        .description = result.description,
                        .warnings = {result.reason() + "."}});
  }
  return with_holders(having, 0, most_names);
}

}  // namespace

std::vector<std::string> grouped_warnings(std::span<const Result> results, std::size_t most_names) {
  const auto measured = std::ranges::count_if(
      results, [](const Result& result) { return result.status() != Status::skipped; });
  return with_holders(results, static_cast<std::size_t>(measured), most_names);
}

std::vector<std::string> grouped_failures(std::span<const Result> results) {
  return grouped_reasons(results, Status::failed);
}

std::vector<std::string> grouped_skips(std::span<const Result> results, std::size_t most_names) {
  return grouped_reasons(results, Status::skipped, most_names);
}

std::string doubts_phrase(Doubts doubts) {
  constexpr std::array<std::string_view, all_doubts.size()> phrases{
      "the machine was busy",
      "the CPU quota throttled the workers",
      "its pages were on other NUMA nodes or too small",
      "the measurement was too brief",
      "the soak was stopped early",
      "the host kept moving the vCPUs"};
  std::vector<std::string_view> parts;
  for (const Doubt doubt : all_doubts) {
    if (doubts.has(doubt)) parts.push_back(phrases.at(static_cast<std::size_t>(doubt)));
  }
  return joined(parts, " and ");
}

std::string load_phrase(const Load& load) {
  if (load.through == Interference::hypervisor)
    return fmt::format("the hypervisor took {} of its CPUs", format_percent(load.stolen_share));
  if (load.through == Interference::preemption) {
    return fmt::format("the workers were off their CPUs for {} of the time",
                       format_percent(load.preempted_share));
  }
  return fmt::format("other processes used {:.1f} CPU{}", load.other_cpus,
                     load.other_cpus < 1.05 ? "" : "s");
}

std::string machine_facts(const Machine& machine) {
  const Topology& topology = machine.topology;
  if (topology.cpus.empty()) return "no topology recorded";
  std::vector<std::string> facts{
      topology.cpus.size() < topology.installed_cpus
          ? fmt::format("{} of {} CPUs", topology.cpus.size(), topology.installed_cpus)
          : counted(topology.cpus.size(), "CPU"),
      counted(group_by(topology.cpus, &Cpu::core).size(), "core"),
      counted(topology.nodes.size(), "NUMA node")};
  if (topology.memory != 0) facts.push_back(format_size(topology.memory));
  if (const auto& quota = machine.limits.quota) {
    facts.push_back(fmt::format("CPU quota {:.3g}", quota->cpus));
  }
  if (const auto& memory = machine.limits.memory) {
    facts.push_back("memory limit " + format_size(*memory));
  }
  if (const auto policy = policy_text(machine.limits)) facts.push_back("memory policy " + *policy);
  if (remote_workers(machine, topology.cpus) == topology.cpus.size()) {
    facts.emplace_back("all memory remote");
  }
  return joined(facts);
}

std::string full_title(const Result& result) {
  return (result.id.is_of_cpu() ? "" : result.id.device + " ") + result.description.title;
}

std::string device_facts(const DeviceReport& device) {
  if (!device.gpu) return machine_facts(device.machine);
  const GpuFacts& gpu = *device.gpu;
  return fmt::format(
      "{}, {}{}{}", counted(gpu.multiprocessors, "multiprocessor"), format_size(gpu.memory),
      gpu.cache_bytes > 0 ? fmt::format(", {} of cache", format_size(gpu.cache_bytes)) : "",
      gpu.bus_rate ? ", a bus of " + format_rate(*gpu.bus_rate, "B/s") : "");
}

std::string cache_facts(std::span<const Cpu> cpus, bool shared) {
  std::vector<std::string> parts;
  for (const CacheCount& caches : count_caches(cpus)) {
    if (caches.shared != shared) continue;
    parts.push_back(fmt::format("L{} {}{}", caches.level, format_size(caches.bytes),
                                caches.count > 1 ? fmt::format(" x{}", caches.count) : ""));
  }
  return parts.empty() ? "none known" : joined(parts);
}

}  // namespace cubeprobe
