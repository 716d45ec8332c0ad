// The HTML pages, and their sections.
#pragma once

#include "lib/analysis/diff.hpp"
#include "lib/analysis/fleet/fleet.hpp"
#include "lib/io/views/html/parts.hpp"
#include "lib/io/views/model/charts.hpp"
#include "lib/io/views/model/export_input.hpp"

namespace cubeprobe::views {

std::string render_html(const ExportInput& input);
std::string fleet_html(const fleet::Fleet& fleet);
std::string diff_html(const SideBySide& compared);

// Draws a chart on as many cards as its curves need.
Markup chart_cards(const Chart& chart, std::size_t curves_on_each);

// Each section is empty if the report has nothing for it.
Markup verdict_section(const words::Comparison& comparison);
Markup answer_section(const Report& report);
Markup history_section(const ExportInput& input);
Markup workers_section(const Report& report);
Markup curves_section(const Report& report);
Markup roofline_section(const Report& report);
Markup matrices_section(const Report& report);
Markup machine_section(const Report& report);

}  // namespace cubeprobe::views
