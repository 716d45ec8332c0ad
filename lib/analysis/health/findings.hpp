// Says what is wrong with a machine. Findings depend only on the report, so a saved one has them
// too, and one with no results has those that need no measurement.
#pragma once

#include "lib/report/finding.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::health {

using Findings = std::vector<Finding>;

// The most severe come first.
Findings findings_of(const Report& report);

bool has_fault(std::span<const Finding> findings);
// The first fault that fails a check and a fleet's node whatever their rates: a wrong result, an
// error that the hardware itself has counted, or any fault of a soak. Other faults are inferred
// from one short run, and are only mentioned.
std::optional<Finding> decisive_fault(std::span<const Finding> findings, bool of_soak);

// What a report shows of the machine: `hardware_fault` for any fault, `unavailable` if it
// could not go on, `inconclusive` if a figure has a doubt or was withheld, and otherwise `ok`.
ExitCode outcome_of(const Report& report);

// "1 fault, 2 warnings".
std::string counts_of(std::span<const Finding> findings);
// "Not healthy: 1 fault, 2 warnings.", or a sentence that says that no fault was found. Figures
// with `doubts` could not have shown one, and it says that too, and why if it `names_doubts`.
std::string findings_summary(std::span<const Finding> findings, Doubts doubts = {},
                             bool names_doubts = true);

// Whether the finding is serious enough, and of a kind, to have slowed this result.
bool could_slow(const Finding& finding, const ResultId& id, bool core_bound);

// The parts of `findings_of`. `cpu` is the report's CPU.
void check_memory_population(Findings& findings, const DeviceReport& cpu);
void check_memory_speed(Findings& findings, const DeviceReport& cpu);
void check_settings(Findings& findings, const DeviceReport& cpu);
void check_events_and_links(Findings& findings, const Platform& platform);
void check_results(Findings& findings, const Report& report, const DeviceReport& cpu);
void check_slow_parts(Findings& findings, const Report& report, const DeviceReport& cpu);
void check_shared_caches(Findings& findings, const Report& report, const DeviceReport& cpu);
void check_gpus(Findings& findings, const Report& report);
void check_gpu_status(Findings& findings, const Report& report);
void check_decline(Findings& findings, const Report& report, const DeviceReport& cpu);

}  // namespace cubeprobe::health
