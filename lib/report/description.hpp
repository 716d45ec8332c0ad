// What a result is about, and how it is presented. A probe writes this, and it is saved with the
// result, so nothing that reads a report needs to know a probe's name.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "lib/report/result_id.hpp"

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

// Marks the results that a finding looks for.
enum class Subject {
  other,
  memory_read,     // The most that the device reads from its memory.
  core_rates,      // Every core's rate on the same arithmetic, with its clock.
  node_rates,      // A matrix of each NUMA node's CPUs reading each node's memory.
  node_latencies,  // Likewise, for the time of one load.
  cluster_rates,   // A series of what each cluster reads alone.
  core_pairs,      // A matrix of the time that a cache line takes between two CPUs.
};
inline constexpr std::array<std::string_view, 7> subject_names{
    "other",          "memory-read",   "core-rates", "node-rates",
    "node-latencies", "cluster-rates", "core-pairs"};

struct Description {
  ResultKind kind = ResultKind::other;
  Subject subject = Subject::other;
  std::string title;      // What people call it, such as "memory latency".
  std::string table;      // Results that name the same table are shown together.
  std::string group;      // If set, a caption above the rows that share it.
  std::string row;        // The label of the result's row.
  std::string column;     // If set, the table is a grid and this labels the result's column.
  std::string chart;      // Series that name the same chart, and have the same axes, share one.
  std::string roof;       // If set, the label of the result's line on the roofline.
  std::string legend;     // Explains the notation in the result's name or variants.
  bool headline = false;  // Whether it is among the few figures at the top of a page.
  bool named_by_case = false;  // Messages leave out the probe: "triad", but "latency/l2".

  bool operator==(const Description&) const = default;
};

// Fills an empty title, table, row or chart from the result's id.
Description with_defaults(Description description, const ResultId& id);

// An id as messages give it, without "cpu/": "triad", "latency/l2" or "cuda:1/read".
std::string short_name(const ResultId& id, const Description& description);

}  // namespace cubeprobe
