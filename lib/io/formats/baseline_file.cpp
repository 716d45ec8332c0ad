#include "lib/io/formats/baseline_file.hpp"

#include <spdlog/spdlog.h>

#include "lib/analysis/gate/learning.hpp"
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

std::vector<Report> extend(const std::filesystem::path& file, std::span<const Report> runs,
                           const gate::Rules& rules, bool afresh) {
  const auto add = [&](BaselineFile& baseline) {
    if (const auto objection = gate::objection_to(baseline.reports(), runs, rules)) {
      const words::Comparison worded = words::of(*objection);
      const auto worse = std::ranges::find(worded.results, gate::Verdict::regression,
                                           &words::ResultVerdict::verdict);
      throw Error(
          ExitCode::hardware_fault,
          fmt::format(
              "{:?} is unchanged, since these runs are a regression against it. {}{} "
              "If this is the machine's proper state, use --replace or another "
              "file; if it is noise, raise --threshold.",
              file.string(), worded.summary,
              worse == worded.results.end() ? "" : " " + worse->name + ": " + worse->reason));
    }
    for (const Report& run : runs) baseline.add(run);
    return true;
  };
  return BaselineFile::update(file, afresh, add).reports();
}

std::vector<Report> reports_to_learn_into(std::span<const std::filesystem::path> paths) {
  namespace fs = std::filesystem;
  if (paths.size() != 1 || paths.front() == "-" || fs::is_directory(paths.front()) ||
      paths.front().extension() == ".gz") {
    throw UsageError("--learn needs one plain file as --baseline, which it creates and extends");
  }
  const fs::path file = fs::weakly_canonical(fs::absolute(paths.front()));
  // A CI's cache has no folder either, the first time.
  std::error_code reported_below;
  fs::create_directories(file.parent_path(), reported_below);
  require_writable(file);
  try {
    return BaselineFile(file).reports();
  } catch (const UsageError& error) {
    throw UsageError("{}; to start again, remove the file or change the CI's cache key",
                     error.what());
  }
}

void learn(const std::filesystem::path& file, gate::Checked& checked, const gate::Rules& rules) {
  gate::Judgement& judgement = checked.judgement;
  if (judgement.verdict() != gate::Verdict::pass) return;
  BaselineFile::update(file, false, [&](BaselineFile& baseline) {
    if (judgement.matching_reports == 0) {
      for (const Report& run : checked.runs) baseline.add(run);
      judgement.learned_model = true;
      return true;
    }
    // Only the first run has the values of --metric. Later ones were made because it looked slow,
    // and keeping those instead would make the history look better than the runners are.
    const Report& run = checked.runs.front();
    const gate::Lesson lesson = gate::lesson_from(baseline.reports(), run, rules);
    judgement.not_learned = lesson.drift;
    if (lesson.drift) return false;
    if (lesson.forgotten != nullptr) baseline.remove(*lesson.forgotten);
    baseline.add(run);
    judgement.learned_runs = lesson.runs;
    return true;
  });
}

}  // namespace cubeprobe::formats
