// Every option, once. The command line, config files and --help are all made from this table.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "app/config/settings.hpp"

namespace cubeprobe::app {

// The JSON values that a config file may give for an option. Each is converted to flag text.
enum class OptionType {
  flag,            // true or false
  text,            // a string
  count,           // a whole number
  size,            // a string or a whole number
  names,           // a string with commas, or an array of strings
  numbers,         // like names, and whole numbers too
  signed_numbers,  // like numbers, and negative ones too
  files,           // a string or an array of them; a flag is repeated
  pairs,           // like files, or an object of strings
  fields,          // like pairs, and the object may hold whole numbers and booleans
  rules,           // like pairs, with result ids for keys
};

// Whether the option's items form one value, which a flag gives with commas.
constexpr bool is_list(OptionType type) {
  return type == OptionType::names || type == OptionType::numbers ||
         type == OptionType::signed_numbers;
}

// An option's group decides its heading in --help. A command takes whole groups.
enum class OptionGroup {
  probe,
  workload,
  device,
  choice,
  binding,
  field,
  roofline,
  reductions,
  slices,
  workers,
  cache_folder,
  cache_use,
  labels,
  host,
  other_machine,
  output,
  budget,
  repeat,
  dry_run,
  files,
  format,
  baseline,
  candidate,
  noise,
  verdict,
  repeats,
  recording,
  launch,
  expected_hosts,
  fleet_report,
  learning,
  own_benchmark,
  command_name,
  command_figure,
  timeout,
  time_limit,
  duration,
  details,
  sysroot
};

struct Option {
  std::string name;
  OptionGroup group;
  OptionType type;
  std::string placeholder;
  std::string help;
  // Throws an Error that says what is wrong with the text, but not where it came from.
  void (*apply)(Settings& settings, std::string_view text);
  std::vector<std::string> choices;  // For a shell to offer.
};

std::span<const Option> all_options();
// Whether the option says what is measured, as opposed to where or for how long.
bool is_of_workload(const Option& option);
std::string heading(OptionGroup group);

}  // namespace cubeprobe::app
