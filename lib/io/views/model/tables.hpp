// Makes the tables of results, verdicts and fleets.
#pragma once

#include "lib/analysis/fleet/fleet.hpp"
#include "lib/io/views/model/table.hpp"
#include "lib/io/words/verdict.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// A table cuts a longer list of CPUs short.
inline constexpr std::size_t longest_cpu_list = 11;

enum class ResultField {
  value,
  spread,
  workers,
  cpus,
  of_read,
  of_bus,
  clock,
  per_cycle,
  variant,
  saturates,
  footprint
};
// How a table's rows name their results.
enum class RowLabel { id, short_name, described };

// A row for each result. A field that no result has is left out.
Table results_table(std::span<const Result> results, RowLabel label,
                    const std::vector<ResultField>& fields);

// Splits the results into consecutive runs whose descriptions name the same table.
std::vector<std::span<const Result>> table_groups(std::span<const Result> results);
// The table for one of `table_groups`: a grid if its results name columns, and otherwise a list. It
// has no rows if nothing was measured.
Table group_table(std::span<const Result> group);

// A row for each result, whatever its probe, with its title and a note of what it ran on.
Table headline_table(std::span<const Result> results, const Report& report);
// The workers, and where known the share of the bus, the clock, the operations in a cycle and the
// best of the GPU's twins.
std::string headline_note(const Result& result, const Figures& figures, const Report& report);
// This result as measured on each device of the same model, the worst first. A summary shows only
// that.
std::vector<const Result*> on_twin_devices(const Result& result, const Report& report);

// Each result's share of the memory bus rate, for the results that have one.
Table bus_table(std::span<const Result> results, std::string (*draw_bar)(double share));
Table cache_size_table(std::span<const CacheSize> sizes);
// The columns are the result, verdict, baseline, now, change, interval and detects.
Table verdict_table(std::span<const words::ResultVerdict> verdicts, RowLabel label);
Table distribution_table(const fleet::Group& group);

}  // namespace cubeprobe::views
