// `check --learn`, for runners whose model changes from job to job: the check keeps its own
// baseline.
#pragma once

#include "app/outputs.hpp"
#include "lib/analysis/gate/check.hpp"

namespace cubeprobe::app {

// The reports in the baseline's file, which need not exist yet. Throws an Error unless there is one
// file, it can be written, and it is none of the outputs.
std::vector<Report> learned_reports(const Settings& settings, const Outputs& outputs);

// Measures a model that the baseline lacks, and adds its runs unless they fail a floor.
gate::Checked learn_model(const Settings& settings);
// Adds one run of a check that has passed, and notes in the verdict whether it did.
void learn_run(const Settings& settings, gate::Checked& checked);

}  // namespace cubeprobe::app
