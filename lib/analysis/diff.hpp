// Sets reports of any machines and workloads side by side, with no verdict.
#pragma once

#include "lib/analysis/observations/table.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe {

inline constexpr std::size_t most_sides = 26;

// One file or folder. Its figures are the medians of its reports that are like the newest.
struct Side {
  std::string name;
  std::vector<Report> reports;
};

// Each list has an entry for each side.
struct SharedResult : Quantity {
  std::vector<std::optional<double>> values;
  std::vector<std::optional<double>> ratios;  // To the first side's value.
};

// Results that were left out, or whose ratios may mislead.
struct Caveat {
  enum class Kind {
    doubted,
    partly_doubted,
    other_version,
    other_footprint,
    other_placement,
    one_placement,
    only_here
  };

  Kind kind = Kind::doubted;
  std::size_t side = 0;
  std::vector<std::string> results;  // Their short names.
  Doubts doubts;
};

struct SideBySide {
  std::vector<Side> sides;
  std::vector<std::size_t> reports_used;  // For each side.
  // The results that two sides or more have, by ascending ratio of the second side.
  std::vector<SharedResult> results;
  std::vector<DifferingSetting> settings;  // With a value for each side.
  std::vector<Caveat> caveats;
  std::vector<std::pair<std::size_t, Finding>> faults;  // Of any of a side's reports.
};

// "A" for the first side, "B" for the second, and so on.
std::string letter_of(std::size_t side);

// Gives the GPUs of the later sides the ids that they have in the first.
SideBySide side_by_side(std::vector<Side> sides);

}  // namespace cubeprobe
