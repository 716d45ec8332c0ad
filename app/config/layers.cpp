#include "app/config/layers.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "app/config/config_file.hpp"
#include "app/config/options.hpp"
#include "lib/core/error.hpp"

namespace cubeprobe {
namespace {

bool is_set(const Layer& layer, const std::string& name) {
  return layer.contains(name) && layer.at(name).texts != std::vector<std::string>{"false"};
}

void apply_option(Settings& settings, const Option& option, const Given& given) {
  try {
    if (option.type == OptionType::names || option.type == OptionType::numbers) {
      option.apply(settings, fmt::format("{}", fmt::join(given.texts, ",")));
    } else {
      for (const std::string& text : given.texts) option.apply(settings, text);
    }
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{}: {}", given.origin, error.what()));
  }
}

void apply_layer(Settings& settings, const Layer& layer) {
  for (const auto& [one, other] : {std::pair("cache", "no-cache"), std::pair("verbose", "quiet")}) {
    if (is_set(layer, one) && is_set(layer, other)) {
      throw UsageError("{} and {} contradict each other", layer.at(one).origin,
                       layer.at(other).origin);
    }
  }
  if (layer.contains("output")) settings.outputs.clear();
  for (const Option& option : all_options()) {
    if (layer.contains(option.name)) apply_option(settings, option, layer.at(option.name));
  }
  // Accesses alone mean just those. Beside a list of probes they add their own probe to it.
  if (layer.contains("access")) {
    std::vector<std::string>& probes = settings.request.probes;
    if (!layer.contains("probe")) probes.clear();
    if (std::ranges::count(probes, "bandwidth") == 0) probes.insert(probes.begin(), "bandwidth");
  }
}

Layer environment_layer() {
  constexpr const char* variable = "CUBEPROBE_CACHE_DIR";
  const auto folder = environment(variable);
  return folder ? Layer{{"cache", {{*folder}, variable}}} : Layer{};
}

}  // namespace

Settings resolve_settings(const Layer& flags, const std::optional<std::string>& config) {
  Settings settings;
  apply_layer(settings, load_config("default"));
  if (config) apply_layer(settings, load_config(*config));
  apply_layer(settings, environment_layer());
  // The variable only says where the cache is. The flag also says to use it.
  if (flags.contains("cache")) settings.no_cache = false;
  apply_layer(settings, flags);
  return settings;
}

}  // namespace cubeprobe
