// The table of output formats. HTML and Markdown draw the documents of layout/, and each format for
// programs has a file of its own. None may hide a fault: if it has no place for one, it warns.
#pragma once

#include <span>
#include <string>
#include <variant>

#include "lib/io/views/layout/documents.hpp"

namespace cubeprobe::views {

// What a command has found. Topic names the alternatives.
using Answer = std::variant<ExportInput, fleet::Fleet, SideBySide>;
enum class Topic { reports, fleet, diff };

struct Rendered {
  std::string text;
  std::vector<std::string> warnings;  // About what the format can't hold.
};

struct Format {
  std::string name;
  std::string extension;  // The file extension that selects the format, if any.
  // Each is null if the format lacks that topic.
  Rendered (*reports)(const ExportInput&) = nullptr;
  Rendered (*fleet)(const fleet::Fleet&) = nullptr;
  Rendered (*diff)(const SideBySide&) = nullptr;

  [[nodiscard]] bool has(Topic topic) const;
  // The format must have the answer's topic.
  [[nodiscard]] Rendered render(const Answer& answer) const;
};

std::span<const Format> all_formats();
// The names of the formats that support `topic`, or of all formats.
std::vector<std::string> format_names(std::optional<Topic> topic = std::nullopt);
// Throws UsageError if no format has this name.
const Format& format_named(std::string_view name);

Document document_of(const Answer& answer, Room room);

Rendered render_prometheus(const ExportInput& input);
Rendered fleet_prometheus(const fleet::Fleet& fleet);
Rendered render_junit(const ExportInput& input);
Rendered render_csv(const ExportInput& input);
Rendered diff_csv(const SideBySide& compared);
Rendered fleet_hostlist(const fleet::Fleet& fleet);

// Benchmark trackers take one run, which is the newest. `version` is of the Bencher Metric Format.
Rendered render_bencher(const ExportInput& input, int version);
// For github-action-benchmark's customBiggerIsBetter, or its customSmallerIsBetter.
Rendered render_github_benchmark(const ExportInput& input, bool higher_is_better);

}  // namespace cubeprobe::views
