#include "app/config/config_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/ranges.h>

#include "app/config/options.hpp"
#include "lib/base/error.hpp"
#include "lib/base/files.hpp"
#include "lib/base/json.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::app {
namespace {

using Texts = std::vector<std::string>;

constexpr Bytes largest_config = 256 * kib;

std::string_view expectation(OptionType type) {
  return std::array{"true or false",
                    "a string",
                    "a whole number, 0 or more",
                    R"(a size such as "1GiB", or a whole number of bytes)",
                    "a list of names",
                    R"(a list of whole numbers, or a string such as "1-4,8")",
                    "a whole number or a list of them",
                    "a file name or a list of them",
                    R"(an object of strings, such as {"rack": "b4"})",
                    R"(an object such as {"routine": "cube", "cube-size": 8})",
                    R"(a string with a unit, such as "5%", or an object of them by id)"}
      .at(static_cast<std::size_t>(type));
}

// A JSON scalar as the text of a flag, or nothing if `type` doesn't allow it.
std::optional<std::string> scalar_text(const Json& value, OptionType type) {
  if (value.is_boolean()) {
    return type == OptionType::flag || type == OptionType::fields ? std::optional(value.dump())
                                                                  : std::nullopt;
  }
  if (value.is_string() && type != OptionType::count && type != OptionType::flag)
    return value.get<std::string>();
  constexpr std::array numeric{OptionType::count, OptionType::size, OptionType::numbers,
                               OptionType::signed_numbers, OptionType::fields};
  if (!value.is_number() || std::ranges::count(numeric, type) == 0) return std::nullopt;
  // JSON doesn't distinguish 1000000000 from 1e9.
  const auto number = value.get<double>();
  if ((number < 0 && type != OptionType::signed_numbers) || number != std::floor(number))
    return std::nullopt;
  return fmt::format("{:.0f}", number);
}

std::optional<Texts> texts_of(const Json& value, OptionType type) {
  const bool has_keys =
      type == OptionType::pairs || type == OptionType::fields || type == OptionType::rules;
  const bool repeats = type == OptionType::files || has_keys;
  const bool keyed = value.is_object() && has_keys;
  const bool several = keyed || (value.is_array() && (is_list(type) || repeats));
  const Json items = several ? value : Json::array({value});
  if (items.empty() && is_list(type)) return std::nullopt;
  Texts texts;
  for (const auto& [key, item] : items.items()) {
    const auto text = scalar_text(item, type);
    if (!text || (keyed && key.find('=') != std::string::npos)) return std::nullopt;
    texts.push_back(keyed ? key + "=" + *text : *text);
  }
  return texts;
}

const Option& option_named(const std::string& key) {
  Texts names;
  for (const Option& option : all_options()) {
    if (option.name == lower_case(key)) return option;
    names.push_back(option.name);
  }
  const auto meant = near_miss(key, names);
  throw UsageError("unknown key {:?}; {}", key,
                   meant ? fmt::format("did you mean \"{}\"?", *meant)
                         : "the keys are the commands' long flags");
}

}  // namespace

Layer parse_config(std::string_view text, const std::string& file_name) {
  try {
    const Json document = parse_json(text);
    if (!document.is_object()) throw UsageError("a config is an object, in braces");
    Layer layer;
    for (const auto& [key, value] : document.items()) {
      if (lower_case(key) == "$schema") continue;  // For editors.
      const Option& option = option_named(key);
      const auto texts = texts_of(value, option.type);
      if (!texts) {
        throw UsageError("{:?} must be {}, not {:.60}", key, expectation(option.type),
                         value.dump(-1, ' ', /*ensure_ascii=*/true));
      }
      const Given given{*texts, fmt::format("{}: {:?}", file_name, key)};
      if (!layer.emplace(option.name, given).second) throw UsageError("{:?} is given twice", key);
    }
    return layer;
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", file_name, error.what());
  }
}

std::vector<std::string> preset_names() {
  Texts names;
  for (const auto& [name, text] : presets()) names.push_back(name);
  return names;
}

Layer load_config(const std::string& preset_or_file) {
  if (const auto preset = presets().find(lower_case(preset_or_file)); preset != presets().end()) {
    return parse_config(preset->second, preset->first);
  }
  std::error_code unknown;
  if (preset_or_file.find_first_of("./") == std::string::npos &&
      !std::filesystem::exists(preset_or_file, unknown)) {
    pick_name(preset_or_file, preset_names(), "preset or config file");
  }
  return parse_config(read_file(preset_or_file, largest_config), preset_or_file);
}

}  // namespace cubeprobe::app
