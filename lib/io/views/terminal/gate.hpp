// Terminal output for a verdict and a baseline.
#pragma once

#include "lib/analysis/gate/baseline.hpp"
#include "lib/io/views/terminal/layout.hpp"
#include "lib/io/words/changes.hpp"

namespace cubeprobe::views {

// Adds "(allowed)" to a verdict that is not a pass but still exits with status 0.
std::string verdict_line(gate::Verdict verdict, ExitCode code, const std::string& summary,
                         const Style& style);
std::string render_verdict(const words::Comparison& comparison, const Style& style);

std::string render_steps(std::span<const HistoryStep> steps, std::size_t runs, const Style& style);

std::string render_baseline(const gate::BaselineSummary& summary, const std::string& file,
                            std::size_t added, const Style& style);

}  // namespace cubeprobe::views
