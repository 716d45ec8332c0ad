#include "app/lookup.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "app/console.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "probes/support/result_ids.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

// Set by `run`: its original affinity mask, and the CPUs selected from it, in placement order.
constexpr const char* mask_variable = "CUBEPROBE_RUN_MASK";
constexpr const char* order_variable = "CUBEPROBE_RUN_ORDER";

std::vector<CpuId> inherited_list(const char* variable) {
  const auto text = environment(variable);
  try {
    return text ? parse_number_list(*text) : std::vector<CpuId>{};
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", variable, error.what());
  }
}

// Empty unless it covers this process's mask, since launchers copy variables to other hosts.
std::vector<CpuId> inherited_mask() {
  std::vector<CpuId> mask = inherited_list(mask_variable);
  std::ranges::sort(mask);
  return std::ranges::includes(mask, thread_affinity()) ? mask : std::vector<CpuId>{};
}

Machine inherited_machine(const Settings& settings, std::span<const CpuId> mask) {
  Machine machine = chosen_machine(settings, mask);
  if (settings.slices != Slices{}) return machine;
  std::vector<Cpu> order;
  for (const CpuId id : inherited_list(order_variable)) {
    const auto cpu = std::ranges::find(machine.topology.cpus, id, &Cpu::id);
    if (cpu != machine.topology.cpus.end()) order.push_back(*cpu);
  }
  if (!order.empty()) machine.topology.cpus = order;
  return machine;
}

std::optional<GpuFacts> only_gpu(const Settings& settings) {
  if (names_cpu(settings)) return std::nullopt;
  const std::vector<ChosenGpu> gpus = choose_gpus(settings.devices);
  if (gpus.size() != 1)
    throw UsageError("--device must name one device, such as {}", gpus.front().facts.id());
  if (const auto& missing = gpus.front().missing) throw Unavailable("{}", *missing);
  return gpus.front().facts;
}

formats::Cached read_cache(const Settings& settings, const DeviceReport& device) {
  const auto folder = chosen_cache_folder(settings);
  return folder ? formats::CacheFolder(*folder, log_warning).load(device) : formats::Cached{};
}

}  // namespace

Lookup::Lookup(const Settings& settings) : settings_(settings), mask_(inherited_mask()) {
  if (const auto gpu = only_gpu(settings)) {
    device_ = probes::describe_gpu(*gpu);
  } else {
    device_ = probes::describe_cpu(mask_.empty() ? chosen_machine(settings)
                                                 : inherited_machine(settings, mask_));
  }
  if (mask_.empty()) mask_ = thread_affinity();
  cached_ = read_cache(settings, device_);
}

Lookup::Lookup(const Settings& settings, DeviceReport device)
    : settings_(settings), device_(std::move(device)), cached_(read_cache(settings, device_)) {}

const CacheEntry* Lookup::find(const ResultId& id) const {
  const auto found = calibration().find(id);
  if (found == calibration().end()) return nullptr;
  const CacheEntry& entry = found->second;
  if (!trusted(entry, device_.conditions)) {
    spdlog::warn("{} {}; sweep again, when it is quiet, to replace it", id.text(),
                 entry.provisional ? "is provisional, from a doubted figure or a small budget"
                                   : "was found under another governor or power source");
  }
  return &entry;
}

const CacheEntry& Lookup::require(const ResultId& id, std::string_view options) const {
  if (const CacheEntry* const entry = find(id)) return *entry;
  refuse(id.text(), options);
}

void Lookup::refuse(const std::string& name, std::string_view options) const {
  if (device_.gpu) {
    throw Unavailable("{} is not cached in {:?}; run `cubeprobe sweep --device {} {}`", name,
                      required_cache_folder(settings_).string(), device_.id, options);
  }
  const bool narrowed = settings_.slices != Slices{} || device_.machine.topology.cpus.size() <
                                                            device_.machine.topology.installed_cpus;
  throw Unavailable("{} is not cached for these CPUs in {:?}; run `cubeprobe sweep {}`{}{}", name,
                    required_cache_folder(settings_).string(), options,
                    narrowed ? " with the same mask and CPU options" : "",
                    inherited_mask().empty() ? "" : ", outside `cubeprobe run`");
}

std::map<std::string, std::string> Lookup::inheritance() const {
  std::map<std::string, std::string> variables{
      {mask_variable, format_number_list(mask_)},
      {order_variable, joined(cpu_ids(device_.machine.topology.cpus), ",")}};
  // Absolute, since the program may change its working directory or HOME.
  if (const auto folder = chosen_cache_folder(settings_))
    variables["CUBEPROBE_CACHE_DIR"] = std::filesystem::absolute(*folder);
  return variables;
}

Answer answer_with(const ResultId& id, const CacheEntry& entry, std::string_view configuration,
                   const CachedPoint& point, const Machine& machine) {
  if (!may_be_too_few(point, entry, machine))
    return {id, entry, configuration, point, advise(machine, point)};
  const CachedPoint& enough = on_every_core(entry, machine);
  return {id, entry, "every-core", enough, advise(machine, enough)};
}

Answer answer(const Lookup& lookup, const Query& query) {
  const std::string& device = lookup.device().id;
  ResultId id = probes::bandwidth_id(query.access, device);
  if (query.access == "sum") id = probes::sum_id(device);
  if (query.access == "compute") id = probes::peak_id("f32", device);
  const std::string options =
      probes::takes_accesses(id.probe) ? "--access " + id.name : "--probe " + id.probe;
  const Machine& machine = lookup.device().machine;
  // Only for CPU memory bandwidth does a plain loop need more workers than a tuned one.
  const bool for_plain_loop =
      !query.tuned && !query.fastest && !lookup.device().gpu && query.access != "compute";
  // A plain sum is the plain loop of `read`.
  const std::string streamed = query.access == "sum" ? "read" : query.access;
  if (const auto plain = lookup.calibration().find(probes::bandwidth_id(streamed));
      for_plain_loop && plain != lookup.calibration().end() && plain->second.plain_loop) {
    id = plain->first;
  }
  const CacheEntry& entry = lookup.require(id, options);
  if (!entry.circumstances.exceeds_cache) {
    spdlog::warn("{} had too little memory to get past the caches, so it is not memory's ceiling",
                 id.text());
  }
  const auto with = [&](std::string_view configuration, const CachedPoint& point) {
    return answer_with(id, entry, configuration, point, machine);
  };
  if (query.fastest) return with("fastest", entry.fastest);
  if (!for_plain_loop) return with("saturating", entry.saturating);
  if (!entry.plain_loop) {
    spdlog::warn(
        "no plain loop is cached for {}, so this answer uses every core; `cubeprobe sweep --access "
        "{}` refines it if the machine is quiet",
        id.text(), streamed);
  }
  const CachedPoint& point = for_ordinary_program(entry, machine);
  return with(entry.plain_loop && &point == &*entry.plain_loop ? "plain-loop" : "every-core",
              point);
}

}  // namespace cubeprobe::app
