// A baseline's file, held so that it can be extended without losing what a later release wrote.
#pragma once

#include "lib/analysis/gate/check.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::formats {

class BaselineFile {
 public:
  BaselineFile() = default;
  // A file that is missing or empty has no reports. Throws UsageError if it holds anything but
  // reports and baselines.
  explicit BaselineFile(const std::filesystem::path& file);

  [[nodiscard]] const std::vector<Report>& reports() const { return reports_; }
  void add(const Report& report);
  // `report` must be one of `reports()`.
  void remove(const Report& report);
  [[nodiscard]] std::string text() const { return baseline_text(head_, lines_); }

  // Reads the file, or starts afresh, calls `change`, and writes the file if that gives true. It
  // holds a lock meanwhile, since other machines may be extending the file too.
  static BaselineFile update(const std::filesystem::path& file, bool afresh,
                             const std::function<bool(BaselineFile&)>& change);

 private:
  Json head_{{"schema_version", report_schema_version}};
  std::vector<Report> reports_;
  std::vector<std::string> lines_;  // The JSON of each report, as it was read.
};

// Appends `runs` and returns all the file's reports. Throws an Error, and leaves the file as it is,
// if they are a regression against it.
std::vector<Report> extend(const std::filesystem::path& file, std::span<const Report> runs,
                           const gate::Rules& rules, bool afresh);

// The reports in the file of `check --learn`, which need not exist yet. Throws an Error unless
// there is one file, and it can be written.
std::vector<Report> reports_to_learn_into(std::span<const std::filesystem::path> paths);
// Adds to the file what a check that has passed can teach it, and records that in its judgement.
void learn(const std::filesystem::path& file, gate::Checked& checked, const gate::Rules& rules);

}  // namespace cubeprobe::formats
