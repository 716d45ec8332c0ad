// The tables and the chart of a report's results.
#pragma once

#include <span>

#include "app/terminal/layout.hpp"
#include "lib/results/report.hpp"

namespace cubeprobe {

using Rows = std::vector<std::vector<std::string>>;

// The middle and the last part of an id.
std::string probe_of(const std::string& id);
std::string case_of(const std::string& id);
// Whether it is an access, a reduction or a tiled copy: a rate of memory, swept over workers.
bool is_access(const std::string& id);
// The case of one of those, and the probe too of any other.
std::string short_name(const std::string& id);

std::string saturation_text(bool reached, std::size_t workers, std::size_t shapes);

// A name too long for the first column gets a line of its own.
void add_named_row(Rows& rows, const std::string& name, std::vector<std::string> cells);

std::string render_results(std::span<const Result> results, const Style& style);

}  // namespace cubeprobe
