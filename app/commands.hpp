// The subcommands. Each has a file of its own.
#pragma once

#include "app/config/settings.hpp"
#include "lib/base/error.hpp"

namespace cubeprobe::app {

ExitCode sweep_command(const Settings& asked);
ExitCode dry_run_command(const Settings& settings);
ExitCode doctor_command(const Settings& settings);
ExitCode diff_command(const Settings& settings);
ExitCode soak_command(const Settings& settings);
ExitCode get_command(const Settings& settings);
ExitCode tune_command(const Settings& settings);
// Returns only if the program could not be started.
ExitCode run_command(const Settings& settings);
ExitCode ceiling_command(const Settings& settings);
ExitCode baseline_command(const Settings& asked);
ExitCode check_command(const Settings& settings);
ExitCode compare_command(const Settings& settings);
ExitCode report_command(const Settings& settings);
ExitCode fleet_run_command(const Settings& settings);
ExitCode fleet_node_command(const Settings& settings);
ExitCode fleet_report_command(const Settings& settings);
ExitCode devices_command(const Settings& settings);
ExitCode topology_command(const Settings& settings);
ExitCode cache_show_command(const Settings& settings);
ExitCode cache_path_command(const Settings& settings);
ExitCode cache_clear_command(const Settings& settings);
ExitCode complete_command(const Settings& settings);
ExitCode man_page_command(const Settings& settings);

}  // namespace cubeprobe::app
