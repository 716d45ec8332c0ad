#include "app/config/layers.hpp"

#include <algorithm>

#include "app/config/config_file.hpp"
#include "app/config/options.hpp"
#include "app/config/reductions.hpp"
#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::app {
namespace {

bool is_set(const Layer& layer, const std::string& name) {
  return layer.contains(name) && layer.at(name).texts != std::vector<std::string>{"false"};
}

void apply_option(Settings& settings, const Option& option, const Given& given) {
  try {
    if (is_list(option.type)) {
      option.apply(settings, joined(given.texts, ","));
    } else {
      for (const std::string& text : given.texts) option.apply(settings, text);
    }
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{}: {}", given.origin, error.what()));
  }
}

// Without --probe, --access selects the bandwidth probe and a reduction option the reduce probe.
// With a --probe list that would ignore such an option, its probe is added to the list.
void imply_probes(std::vector<std::string>& probes, const Layer& layer) {
  std::vector<std::string> implied;
  const bool accesses_used =
      layer.contains("probe") && std::ranges::any_of(probes, probes::takes_accesses);
  if (layer.contains("access") && !accesses_used) implied.emplace_back("bandwidth");
  if (std::ranges::any_of(all_options(), [&](const Option& option) {
        return option.group == OptionGroup::reductions && layer.contains(option.name);
      })) {
    implied.emplace_back("reduce");
  }
  if (!implied.empty() && !layer.contains("probe")) probes.clear();
  for (const std::string& probe : implied) {
    if (std::ranges::count(probes, probe) == 0) probes.push_back(probe);
  }
}

void apply_layer(Settings& settings, const Layer& layer) {
  for (const auto& [one, other] :
       {std::pair("cache", "no-cache"), std::pair("verbose", "quiet"), std::pair("json", "format"),
        std::pair("launcher", "launcher-command"), std::pair("rate-from", "time-from")}) {
    if (is_set(layer, one) && is_set(layer, other)) {
      throw UsageError("{} and {} contradict each other", layer.at(one).origin,
                       layer.at(other).origin);
    }
  }
  if (layer.contains("output")) settings.outputs.clear();
  if (layer.contains("baseline")) settings.gate.baseline.clear();
  if (layer.contains("metric")) settings.gate.metrics.clear();
  if (layer.contains("candidate")) settings.gate.candidates.clear();
  for (const Option& option : all_options()) {
    if (!layer.contains(option.name)) continue;
    apply_option(settings, option, layer.at(option.name));
    if (is_of_workload(option)) settings.workload_origin = layer.at(option.name).origin;
  }
  if (layer.contains("routine") && layer.contains("blueprint") &&
      parse_routine(layer.at("routine").texts.back()) != settings.request.reductions.routine) {
    throw UsageError("{} and {} name different routines", layer.at("routine").origin,
                     layer.at("blueprint").origin);
  }
  imply_probes(settings.request.probes, layer);
}

Layer environment_layer() {
  constexpr const char* variable = "CUBEPROBE_CACHE_DIR";
  const auto folder = environment(variable);
  return folder ? Layer{{"cache", {{*folder}, variable}}} : Layer{};
}

}  // namespace

Settings resolve_settings(const Layer& flags, const std::optional<std::string>& config,
                          const std::string& preset) {
  Settings settings;
  apply_layer(settings, load_config("default"));
  if (preset != "default") apply_layer(settings, load_config(preset));
  settings.workload_origin.clear();
  if (config) apply_layer(settings, load_config(*config));
  settings.config_file = config;
  apply_layer(settings, environment_layer());
  // The variable only says where the cache is. The flag also says to use it.
  if (flags.contains("cache")) settings.no_cache = false;
  apply_layer(settings, flags);
  return settings;
}

}  // namespace cubeprobe::app
