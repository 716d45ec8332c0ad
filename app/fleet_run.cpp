#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/fleet_job.hpp"
#include "lib/base/command_line.hpp"
#include "lib/base/process.hpp"
#include "lib/cluster/job.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/io/views/layout/documents.hpp"

namespace cubeprobe::app {
namespace {

namespace fs = std::filesystem;

cluster::ClusterLauncher chosen_launcher(const Settings& settings) {
  const FleetOptions& fleet = settings.fleet;
  const bool in_allocation = environment("SLURM_JOB_ID").has_value();
  if (!fleet.launcher && !in_allocation) {
    throw UsageError(
        "say how to reach the nodes: --launcher slurm, --launcher mpi, or as in "
        "--launcher-command 'clush -w node[1-8]'");
  }
  return {fleet.launcher.value_or(cluster::LauncherKind::slurm), fleet.launcher_command,
          settings.arguments, in_allocation};
}

fs::path reports_folder(const Settings& settings) {
  if (settings.outputs.size() != 1 || settings.outputs.front().format != nullptr) {
    throw UsageError("--output must name one folder, for the reports");
  }
  return settings.outputs.front().file;
}

cluster::FinishedJob run_with_progress(const cluster::Job& job, Verbosity verbosity) {
  ProgressBar bar(verbosity);
  return cluster::run_job(
      job, {[&](std::string_view activity, double done) { bar.show(activity, done); },
            [&](const std::string& line) { bar.interject(line); }});
}

}  // namespace

ExitCode fleet_run_command(const Settings& settings) {
  const FleetOptions& fleet = settings.fleet;
  const fs::path folder = reports_folder(settings);
  const cluster::ClusterLauncher launcher = chosen_launcher(settings);
  const std::vector<std::string> task{fleet.program.value_or(own_program()), "fleet", "node",
                                      encode_job(settings)};
  const cluster::Job job{
      .launcher = launcher,
      .command = cluster::launch_command(launcher, task),
      .folder = folder,
      .expected = fleet.expect ? fleet::load_hosts(*fleet.expect) : fleet::HostList{},
      .timeout = fleet.timeout,
      .node_time = node_time_limit(settings)};
  if (settings.dry_run) {
    print(settings.json ? dump_json({{"command", job.command}})
                        : joined_command(job.command) + "\n");
    return ExitCode::ok;
  }
  const auto [roll, roll_saved] = run_with_progress(job, settings.verbosity);
  if (settings.json) {
    print(formats::roll_to_text(roll));
  } else {
    show(views::roll_document(roll, joined_command(std::array{folder.string()})));
  }
  return roll.exit_code() == ExitCode::ok && !roll_saved ? ExitCode::unavailable : roll.exit_code();
}

}  // namespace cubeprobe::app
