// Sets reports of any machines and workloads side by side, with no verdict.
#pragma once

#include "lib/report/report.hpp"

namespace cubeprobe {

inline constexpr std::size_t most_sides = 26;

// One file or folder. Its figures are the medians of its reports that are like the newest.
struct Side {
  std::string name;
  std::vector<Report> reports;
};

// Each list has an entry for each side.
struct SharedResult {
  std::string id;
  std::string unit;
  bool higher_is_better = true;
  std::vector<std::optional<double>> values;
  std::vector<std::optional<double>> ratios;  // To the first side's value.
};

struct Setting {
  std::string name;
  std::vector<std::string> values;
};

struct SideBySide {
  std::vector<Side> sides;
  // The results that two sides or more have, by ascending ratio of the second side.
  std::vector<SharedResult> results;
  std::vector<Setting> settings;   // Those that differ.
  std::vector<std::string> notes;  // What was left out, and which ratios may mislead.
};

// "A" for the first side, "B" for the second, and so on.
std::string letter_of(std::size_t side);

SideBySide side_by_side(std::vector<Side> sides);

}  // namespace cubeprobe
