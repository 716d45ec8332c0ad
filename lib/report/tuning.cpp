#include "lib/report/tuning.hpp"

#include <set>

#include "lib/base/text.hpp"
#include "lib/machine/placement.hpp"

namespace cubeprobe {

Advice advise(const Machine& machine, const ProgramSetting& setting) {
  std::vector<Cpu> cpus = machine.topology.cpus;
  if (setting.threads == 0)
    return {.workers = full_launch(machine), .cpus = cpu_ids(cpus), .bind = false, .plain = true};
  const bool confines = setting.layout != CpuLayout::any && !shares_cpus(machine);
  if (confines) {
    if (setting.layout != CpuLayout::spread)
      cpus = packed_order(cpus, setting.layout == CpuLayout::siblings);
    cpus.resize(std::min(setting.threads, cpus.size()));
  }
  Advice advice{setting.threads, cpu_ids(cpus), confines};
  std::set<NodeId> nodes;
  for (const Cpu& cpu : cpus) {
    if (cpu.node) nodes.insert(*cpu.node);
  }
  if (setting.interleaved && nodes.size() > 1) advice.interleave.assign(nodes.begin(), nodes.end());
  advice.huge_pages = setting.huge_pages;
  return advice;
}

std::string setting_text(const ProgramSetting& setting) {
  if (setting.threads == 0) return "started plainly";
  constexpr std::array layouts{"", ", packed", ", on SMT siblings", ", on any CPU"};
  return fmt::format("{}{}{}{}", counted(setting.threads, "thread"),
                     layouts.at(static_cast<std::size_t>(setting.layout)),
                     setting.interleaved ? ", interleaved" : "",
                     setting.huge_pages ? ", huge pages" : "");
}

}  // namespace cubeprobe
