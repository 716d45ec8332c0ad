#include "app/config/settings.hpp"

#include <algorithm>

#include "app/config/reductions.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/cache_folder.hpp"
#include "lib/machine/discover.hpp"

namespace cubeprobe::app {

EffectiveConfig effective_config(const Settings& settings) {
  const auto name = [](Switch value) {
    return std::string(switch_names.at(static_cast<std::size_t>(value)));
  };
  const probes::Request& request = settings.request;
  const Slices& slices = settings.slices;
  EffectiveConfig config{{"device", settings.devices},
                         {"probe", request.probes},
                         {"core-kind", slices.core_kind == CoreKind::fast ? "fast" : "all"},
                         {"pin", name(settings.pin)},
                         {"spin", name(settings.spin)},
                         {"scheduler", std::string(name_of(settings.scheduler))}};
  if (std::ranges::any_of(request.probes, probes::takes_accesses))
    config["access"] = request.accesses;
  if (request.memory_spec) config["memory-spec"] = request.memory_spec->name;
  if (std::ranges::count(request.probes, "reduce") > 0)
    config.merge(reductions_config(request.reductions));
  if (const auto& counts = request.workers) {
    config["workers"] = counts->empty() ? "all" : joined(*counts, ",");
  }
  if (request.size) config["size"] = *request.size;
  if (request.budget) config["budget"] = fmt::format("{}s", request.budget->count());
  if (request.time_limit) config["time-limit"] = fmt::format("{}s", request.time_limit->count());
  if (request.isa) config["isa"] = request.isa->name;
  if (slices.cpu_list) config["cpus"] = format_number_list(*slices.cpu_list);
  const std::map<std::string, std::uint64_t> counts{
      {"skip-packages", slices.packages.skip}, {"max-packages", slices.packages.max},
      {"skip-clusters", slices.clusters.skip}, {"max-clusters", slices.clusters.max},
      {"skip-cpus", slices.cpus.skip},         {"max-cpus", slices.cpus.max},
      {"max-workers", slices.max_workers}};
  for (const auto& [key, count] : counts) {
    if (count != 0) config[key] = count;
  }
  if (settings.request.duration) {
    for (const auto& [key, value] : reductions_config(request.reductions)) config.erase(key);
    for (const char* const key : {"probe", "access", "budget", "time-limit"}) config.erase(key);
    config["duration"] = fmt::format("{}s", settings.request.duration->count());
  }
  return config;
}

bool names_cpu(const Settings& settings) {
  return std::ranges::count(settings.devices, "cpu") + std::ranges::count(settings.devices, "all") >
         0;
}

probes::Request chosen_request(const Settings& settings) {
  probes::Request request = settings.request;
  if (request.isa && !settings.topology_file) request.isa = find_isa(request.isa->name);
  return request;
}

Machine chosen_machine(const Settings& settings, std::span<const CpuId> mask) {
  // This process's limits say nothing about another machine.
  return settings.topology_file
             ? usable_machine(topology_from_xml(*settings.topology_file), {}, settings.slices)
             : usable_machine(discover_topology(mask), read_limits(), settings.slices);
}

std::optional<std::filesystem::path> chosen_cache_folder(const Settings& settings) {
  return settings.cache_folder ? settings.cache_folder : formats::default_cache_folder();
}

std::filesystem::path required_cache_folder(const Settings& settings) {
  const auto folder = chosen_cache_folder(settings);
  if (!folder) throw Unavailable("there is no cache folder, since HOME is not set; use --cache");
  return *folder;
}

}  // namespace cubeprobe::app
