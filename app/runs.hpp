// Helpers for running sweeps: report metadata, repeating a saved report, and child processes.
#pragma once

#include "app/config/settings.hpp"

namespace cubeprobe::app {

// Adds the version, the time, the host, the labels and the config.
void sign_report(Report& report, const Settings& settings);
// A report with no results, which describes this machine under these settings.
Report unmeasured_report(const Settings& settings);

// `settings` with a saved report's workload and budget. If they select no CPUs, they get the
// report's selection, or as many other CPUs if this machine lacks those. Throws UsageError if this
// version doesn't know the workload.
Settings with_workload_of(const Report& report, Settings settings);
// Like `with_workload_of`, and limited to as many CPUs as the report had.
Settings repeating(const Report& report, Settings settings);

// Sweeps in a new process, since the noise between runs is largely noise between processes. With a
// `pattern`, it runs `sweep --repeat` on that report. Throws an Error if no report comes back.
Report fresh_run(const Settings& settings, const Report* pattern);
// Like `fresh_run`, but returns nothing after `limit`. An Error has the child's last log line.
std::optional<Report> timed_run(const Settings& settings, Seconds limit);

}  // namespace cubeprobe::app
