// Parsers for the values that only the command line has. All throw UsageError.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "app/config/settings.hpp"
#include "lib/base/text.hpp"
#include "lib/runtime/launch/element.hpp"
#include "lib/runtime/pool/pool.hpp"

namespace cubeprobe::app {

// Names from `known`, in its order. "all" stands for every one.
std::vector<std::string> parse_names(std::string_view text, const std::vector<std::string>& known,
                                     std::string_view what);
// The enumerator named by `text`. `names` must be in the enum's order.
template <typename Enum>
Enum parse_choice(std::string_view text, std::span<const std::string_view> names,
                  std::string_view what) {
  const std::string name =
      pick_name(text, std::vector<std::string>(names.begin(), names.end()), what);
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}
// Accepts a list of "cpu", "all", back ends, and ids such as "cuda:0".
std::vector<std::string> parse_devices(std::string_view text);
// Returns an empty list for "all".
std::vector<std::size_t> parse_workers(std::string_view text);
// What `get` and `run` answer for: an access, "sum" or "compute".
std::vector<std::string> workload_names();
std::string parse_workload(std::string_view text);
ElementType parse_precision(std::string_view text);
Switch parse_switch(std::string_view text);
// Text for a report: not empty, and UTF-8.
std::string parse_text(std::string_view text);
std::pair<std::string, std::string> parse_label(std::string_view text);
// Expands a leading "~/", which no shell has done for a config file.
std::filesystem::path parse_path(std::string_view text);
Output parse_output(std::string_view text);

}  // namespace cubeprobe::app
