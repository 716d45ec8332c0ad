// Files that hold reports. A file has one document or more, in a list or one after another, and may
// be gzipped. A document is a report, a baseline of several, or a verdict with those that it
// judged.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "lib/base/json.hpp"
#include "lib/io/formats/folders.hpp"
#include "lib/io/words/verdict.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::formats {

inline constexpr std::size_t most_saved_reports = 200'000;  // In one file.

struct Saved {
  std::vector<Report> reports;
  bool is_baseline = false;
  std::optional<words::Comparison> comparison;
};

// A document as it was read. It may be of another kind than Saved, such as a fleet's roll.
struct Document {
  Json json;  // Its list of reports is empty, since those were converted as they came.
  std::vector<Report> listed;
  std::vector<std::string> listed_lines;  // The JSON of each, if `keep_lines` was set.
  std::string listed_error;               // The error of the first item that is no report.
};

// All of these throw a UsageError that names the file and the cause. "-" is standard input.
void for_each_document(const std::filesystem::path& file, const std::function<void(Document)>& take,
                       bool keep_lines = false);
Saved read_saved(Document document, const std::filesystem::path& file);
std::vector<Saved> load_saved(const std::filesystem::path& file);
// Returns at least one report. Skips the documents that `wanted` rejects.
std::vector<Report> load_reports(
    std::span<const std::filesystem::path> paths,
    const std::function<bool(const Saved&, const std::filesystem::path&)>& wanted = {});

// A baseline with the fields of `head`, and a line for each report.
std::string baseline_text(Json head, std::span<const std::string> report_lines);
// One report is saved as itself, several as a baseline, and with a comparison as a verdict.
std::string saved_text(std::span<const Report> reports,
                       const std::optional<words::Comparison>& comparison);

}  // namespace cubeprobe::formats
