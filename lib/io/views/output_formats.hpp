// The output formats. Each has a file of its own.
#pragma once

#include <span>
#include <string>

#include "lib/analysis/diff.hpp"
#include "lib/analysis/fleet/fleet.hpp"
#include "lib/io/views/model/export_input.hpp"

namespace cubeprobe::views {

template <typename Input>
struct Writer {
  std::string (*render)(const Input&) = nullptr;
  // Warnings about data that the format can't hold.
  std::vector<std::string> (*omissions)(const Input&) = nullptr;
};

enum class Topic { reports, fleet, diff };

struct Format {
  std::string name;
  std::string extension;  // The file extension that selects the format, if any.
  Writer<ExportInput> reports;
  Writer<fleet::Fleet> fleet;
  Writer<SideBySide> diff;

  [[nodiscard]] bool has(Topic topic) const {
    if (topic == Topic::diff) return diff.render != nullptr;
    return topic == Topic::fleet ? fleet.render != nullptr : reports.render != nullptr;
  }
};

std::span<const Format> all_formats();
// The names of the formats that support `topic`, or of all formats.
std::vector<std::string> format_names(std::optional<Topic> topic = std::nullopt);
// Throws UsageError if no format has this name.
const Format& format_named(std::string_view name);

std::string render_json(const ExportInput& input);
std::string render_prometheus(const ExportInput& input);
std::string render_junit(const ExportInput& input);
std::string render_markdown(const ExportInput& input);
std::string render_csv(const ExportInput& input);

std::string diff_markdown(const SideBySide& compared);
std::string diff_csv(const SideBySide& compared);

std::string fleet_prometheus(const fleet::Fleet& fleet);
std::string fleet_hostlist(const fleet::Fleet& fleet);
std::vector<std::string> hostlist_omissions(const fleet::Fleet& fleet);

}  // namespace cubeprobe::views
