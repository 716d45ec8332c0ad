// How a result is presented. A probe writes this, and it is saved with the result, so no view needs
// to know a probe's name.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace cubeprobe {

enum class ResultKind {
  other,
  memory_sweep,  // A rate of memory, swept over workers to find where it saturates.
  memory,        // A rate of memory on fixed workers.
  cache,         // A rate that caches serve, wholly or in part.
  latency,
  compute,
  launch,
  transfer,  // Between the host and a GPU.
  sensor,    // A condition such as a temperature. It is shown, and never judged.
};
inline constexpr std::array<std::string_view, 9> result_kind_names{
    "other",   "memory-sweep", "memory",   "cache", "latency",
    "compute", "launch",       "transfer", "sensor"};

struct Description {
  ResultKind kind = ResultKind::other;
  std::string title;      // What people call it, such as "memory latency".
  std::string table;      // Results that name the same table are shown together.
  std::string group;      // If set, a caption above the rows that share it.
  std::string row;        // The label of the result's row.
  std::string column;     // If set, the table is a grid and this labels the result's column.
  std::string chart;      // Series that name the same chart, and have the same axes, share one.
  std::string roof;       // If set, the label of the result's line on the roofline.
  std::string legend;     // Explains the notation in the result's name or variants.
  bool headline = false;  // Whether it is among the few figures at the top of a page.

  bool operator==(const Description&) const = default;
};

// Fills an empty title, table, row or chart from the result's id.
Description with_defaults(Description description, const std::string& id);

}  // namespace cubeprobe
