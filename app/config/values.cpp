#include "app/config/values.hpp"

#include <set>

#include "lib/base/error.hpp"
#include "lib/base/json.hpp"
#include "lib/base/number_list.hpp"
#include "probes/compute/peaks.hpp"
#include "probes/support/access.hpp"

namespace cubeprobe::app {

std::vector<std::string> parse_names(std::string_view text, const std::vector<std::string>& known,
                                     std::string_view what) {
  std::vector<std::string> accepted = known;
  accepted.emplace_back("all");
  std::set<std::string> given;
  for (const std::string& word : split(text, ',')) given.insert(pick_name(word, accepted, what));
  std::vector<std::string> names = known;
  if (!given.contains("all")) {
    std::erase_if(names, [&](const std::string& name) { return !given.contains(name); });
  }
  return names;
}

std::vector<std::string> parse_devices(std::string_view text) {
  const std::vector<std::string> known{"cpu", "cuda", "opencl", "all"};
  std::vector<std::string> devices;
  for (const std::string& word : split(text, ',')) {
    const std::vector<std::string> parts = split(word, ':');
    std::string name = pick_name(parts.front(), known, "device");
    if (parts.size() > 1) {
      const auto index = to_number(parts.back());
      if (!index || parts.size() > 2 || name == "cpu" || name == "all") {
        throw UsageError("{:?} is not a device; write it like cuda:0, and see `cubeprobe devices`",
                         word);
      }
      name += fmt::format(":{}", *index);
    }
    if (std::ranges::count(devices, name) == 0) devices.push_back(name);
  }
  return devices;
}

std::vector<std::size_t> parse_workers(std::string_view text) {
  if (lower_case(trim(text)) == "all") return {};
  const std::vector<unsigned> counts = parse_number_list(text);
  if (std::ranges::count(counts, 0U) > 0) throw UsageError("a launch needs at least 1 worker");
  if (std::ranges::max(counts) > most_cpus)
    throw UsageError("{} is more than the limit of {} CPUs", std::ranges::max(counts), most_cpus);
  return {counts.begin(), counts.end()};
}

std::vector<std::string> workload_names() {
  std::vector<std::string> known;
  for (const probes::Access& access : probes::bandwidth_accesses()) known.push_back(access.name);
  known.insert(known.end(), {"sum", "compute"});
  return known;
}

std::string parse_workload(std::string_view text) {
  if (text == "value")
    throw UsageError("value is not an access; did you mean `get read --field value`?");
  return pick_name(text, workload_names(), "access");
}

ElementType parse_precision(std::string_view text) {
  std::vector<std::string_view> names;
  for (const ElementType type : probes::compute::computed_types) names.push_back(name_of(type));
  return probes::compute::computed_types.at(parse_choice<std::size_t>(text, names, "type"));
}

Switch parse_switch(std::string_view text) {
  return parse_choice<Switch>(text, switch_names, "value");
}

std::string parse_text(std::string_view text) {
  if (text.empty()) throw UsageError("it is empty");
  try {
    std::ignore = Json(text).dump();
  } catch (const Json::type_error&) {
    throw UsageError("{:?} is not UTF-8", text);
  }
  return std::string(text);
}

std::pair<std::string, std::string> parse_label(std::string_view text) {
  const std::string pair = parse_text(text);
  const std::size_t equals = pair.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw UsageError("{:?} is not KEY=VALUE, as in rack=b4", text);
  }
  return {pair.substr(0, equals), pair.substr(equals + 1)};
}

std::filesystem::path parse_path(std::string_view text) {
  if (text.empty() || text.find('\0') != std::string_view::npos) {
    throw UsageError("{:?} is not a path", text);
  }
  if (!text.starts_with("~/")) return text;
  const auto home = environment("HOME");
  if (!home) throw UsageError("{:?} needs HOME to be set", text);
  return *home + std::string(text.substr(1));
}

Output parse_output(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::size_t colon = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz-");
  // A file's name may hold a time, as run-12:00.json does.
  std::size_t prefix = colon != std::string::npos && lower[colon] == ':' ? colon + 1 : 0;
  for (const views::Format& format : views::all_formats()) {
    if (lower.starts_with(format.name + ":")) prefix = format.name.size() + 1;
  }
  Output output{prefix > 0 ? &views::format_named(text.substr(0, prefix - 1)) : nullptr,
                parse_path(text.substr(prefix))};
  if (output.file == "-") throw UsageError("for standard output, use --json or /dev/stdout");
  return output;
}

}  // namespace cubeprobe::app
