// Keeps a command's output from replacing stored runs, since the past can't be measured again.
#pragma once

#include <filesystem>
#include <span>

#include "lib/report/report.hpp"

namespace cubeprobe::formats {

// What is about to be written.
struct Replacement {
  // A command's new answer may replace its earlier one: a report a report, and a verdict a verdict.
  enum class Kind { other, report, verdict };

  Kind kind = Kind::other;
  std::span<const Report> reports;  // The runs that it is known to hold.
};

// Throws UsageError if the file holds runs that the replacement would destroy. A damaged file, or
// one of a newer release, is taken to hold some.
void require_replaceable(const std::filesystem::path& file, const Replacement& replacement);

}  // namespace cubeprobe::formats
