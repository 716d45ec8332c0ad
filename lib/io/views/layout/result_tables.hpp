// The tables of a report's results.
#pragma once

#include "lib/io/views/document/document.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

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
// A summary leaves out the variants and the lists of CPUs.
enum class Depth { summary, details };
// How a table's rows name their results.
enum class RowLabel { id, described };

// A row for each result. A field that no result has is left out.
Table results_table(std::span<const Result> results, RowLabel label,
                    const std::vector<ResultField>& fields);

// Splits the results into consecutive runs whose descriptions name the same table.
std::vector<std::span<const Result>> table_groups(std::span<const Result> results);
// The table for one of `table_groups`: a grid if its results name columns, and otherwise a list. It
// has no rows if nothing was measured.
Table group_table(std::span<const Result> group, Depth depth);
// All the tables of one device's results. The memory sweeps come first, since most users want them.
void add_result_tables(Document& document, std::span<const Result> results, Depth depth);

// This result as measured on each device of the same model, the worst first.
std::vector<const Result*> measured_twins(const Result& result, const Report& report);
// The measured results that sum a report up, after its first `already_shown`: the headline ones,
// and others if those are few. Of twin GPUs, only the worst is among them.
std::vector<const Result*> main_results(const Report& report, std::size_t already_shown);
// A row for each measured result, whatever its probe, with its title and a note of what it ran on.
Table headline_table(std::span<const Result* const> results, const Report& report);

}  // namespace cubeprobe::views
