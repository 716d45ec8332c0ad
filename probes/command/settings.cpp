#include "probes/command/settings.hpp"

#include <algorithm>
#include <set>

#include "lib/machine/placement.hpp"

namespace cubeprobe::probes::command {
namespace {

using Counts = std::set<std::size_t, std::greater<>>;

std::vector<int> traits_of(const ProgramSetting& setting) {
  return {static_cast<int>(setting.layout), setting.interleaved ? 1 : 0,
          setting.huge_pages ? 1 : 0};
}

// The sizes of the first kind of core, package, node and cluster of a packed order.
Counts sizes_of_first_parts(std::vector<Cpu> cpus) {
  Counts sizes;
  const auto narrow = [&](auto member) {
    const std::size_t before = cpus.size();
    cpus = group_by(cpus, member).front();
    if (cpus.size() < before) sizes.insert(cpus.size());
  };
  narrow(&Cpu::kind);
  narrow(&Cpu::package);
  narrow(&Cpu::node);
  narrow(&Cpu::cluster);
  return sizes;
}

}  // namespace

SettingSpace::SettingSpace(const Machine& machine) : machine_(machine) {
  for (const bool huge_pages : {false, true}) {
    for (const bool interleaved : {false, true}) {
      // A policy that the user set stays.
      if (interleaved && machine.limits.memory_policy) continue;
      for (std::size_t layout = 0; layout < cpu_layout_names.size(); ++layout) {
        variants_.push_back(
            {.traits = traits_of({1, static_cast<CpuLayout>(layout), interleaved, huge_pages})});
      }
    }
  }
}

ProgramSetting SettingSpace::setting_of(Choice choice) const {
  const std::vector<int>& traits = variants_.at(choice.variant).traits;
  return {choice.workers, static_cast<CpuLayout>(traits[0]), traits[1] != 0, traits[2] != 0};
}

Choice SettingSpace::choice_of(const ProgramSetting& setting) const {
  const auto found = std::ranges::find(variants_, traits_of(setting), &Variant::traits);
  return {setting.threads,
          found == variants_.end() ? 0 : static_cast<std::size_t>(found - variants_.begin())};
}

Choice SettingSpace::canonical(Choice choice) const {
  ProgramSetting setting = setting_of(choice);
  setting.huge_pages = setting.huge_pages && tries_huge_pages_;
  const auto [known, is_new] = canonical_.try_emplace(choice_of(setting), Choice{choice.workers});
  if (!is_new) return known->second;
  const auto effect_of = [&](const ProgramSetting& each) {
    Advice advice = advise(machine_, each);
    std::ranges::sort(advice.cpus);
    advice.bind = false;
    return advice;
  };
  const Advice wanted = effect_of(setting);
  while (effect_of(setting_of(known->second)) != wanted) ++known->second.variant;
  return known->second;
}

std::vector<std::size_t> SettingSpace::thread_counts(std::span<const std::size_t> likely) const {
  const std::size_t most = full_launch(machine_);
  Counts counts;
  for (std::size_t count = most; count > 0; count /= 2) counts.insert(count);
  std::vector<std::size_t> others = landmarks(machine_.topology.cpus);
  others.insert(others.end(), likely.begin(), likely.end());
  std::ranges::copy_if(others, std::inserter(counts, counts.end()),
                       [&](std::size_t count) { return count > 0 && count < most; });
  return {counts.begin(), counts.end()};
}

std::vector<std::vector<Choice>> SettingSpace::scans(std::span<const std::size_t> likely) const {
  const std::vector<Cpu>& cpus = machine_.topology.cpus;
  const std::size_t cores = group_by(cpus, &Cpu::core).size();
  std::vector<std::vector<Choice>> found(1);
  for (const std::size_t count : thread_counts(likely)) found.back().push_back({count, 0});
  const std::size_t on_cores = std::min(cores, full_launch(machine_));
  found.push_back({choice_of({.threads = on_cores, .interleaved = true})});
  found.push_back({choice_of({.threads = on_cores, .huge_pages = true})});
  if (shares_cpus(machine_)) return found;
  for (const CpuLayout layout : {CpuLayout::packed, CpuLayout::siblings}) {
    std::vector<Cpu> order = packed_order(cpus, layout == CpuLayout::siblings);
    if (layout == CpuLayout::packed) order.resize(cores);
    std::vector<Choice>& scan = found.emplace_back();
    for (const std::size_t count : sizes_of_first_parts(order))
      scan.push_back(choice_of({count, layout}));
  }
  return found;
}

}  // namespace cubeprobe::probes::command
