#include "lib/io/formats/baseline_file.hpp"

#include <spdlog/spdlog.h>

#include "lib/base/files.hpp"
#include "lib/base/lock.hpp"
#include "lib/io/formats/report.hpp"

namespace cubeprobe::formats {

BaselineFile::BaselineFile(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file) || std::filesystem::is_empty(file)) return;
  const auto take = [&](Document document) {
    std::vector<std::string> lines = std::move(document.listed_lines);
    const Json json = document.json;
    Saved saved = read_saved(std::move(document), file);
    if (saved.comparison) throw UsageError("it is a verdict");
    if (saved.is_baseline) {
      head_.update(json);
    } else {
      lines = {json_line(json)};
    }
    std::ranges::move(lines, std::back_inserter(lines_));
    std::ranges::move(saved.reports, std::back_inserter(reports_));
  };
  for_each_document(file, take, /*keep_lines=*/true);
}

void BaselineFile::add(const Report& report) {
  lines_.push_back(json_line(report_to_json(report)));
  reports_.push_back(report);
}

void BaselineFile::remove(const Report& report) {
  const std::ptrdiff_t at = &report - reports_.data();
  lines_.erase(lines_.begin() + at);
  reports_.erase(reports_.begin() + at);
}

BaselineFile BaselineFile::update(const std::filesystem::path& file, bool afresh,
                                  const std::function<bool(BaselineFile&)>& change) {
  std::optional<FileLock> lock;
  try {
    if (!std::filesystem::is_other(file)) lock.emplace(file, std::chrono::minutes(5));
  } catch (const std::system_error& error) {
    spdlog::warn("can't lock {:?} against other writers: {}", file.string(),
                 error.code().message());
  }
  BaselineFile baseline = afresh ? BaselineFile() : BaselineFile(file);
  if (change(baseline)) write_atomically(file, baseline.text());
  return baseline;
}

}  // namespace cubeprobe::formats
