// `fleet node`, which the launcher starts on each node. Whatever goes wrong, it says so in a
// message and exits 0, since a launcher may end every task when one fails.
#include <random>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/fleet_job.hpp"
#include "app/runs.hpp"
#include "lib/base/text.hpp"
#include "lib/cluster/collector.hpp"

namespace cubeprobe::app {
namespace {

Json answer_for(const std::string& host, const std::string& job) {
  try {
    Settings settings = decode_job(job);
    settings.host = host;
    const Machine machine = chosen_machine(settings);
    const std::size_t installed = machine.topology.installed_cpus;
    if (full_launch(machine) < installed && !settings.fleet.allow_partial) {
      return cluster::failure_message(
          host, NodeOutcome::inconclusive,
          fmt::format("it could use only {} of its {} CPUs; ask the launcher for "
                      "whole nodes, or pass --allow-partial",
                      full_launch(machine), installed));
    }
    const auto report = timed_run(settings, node_time_limit(settings));
    return report ? cluster::report_message(host, *report)
                  : cluster::failure_message(
                        host, NodeOutcome::timed_out,
                        "it passed the --timeout of " + format_age(settings.fleet.timeout));
  } catch (const std::exception& error) {
    return cluster::failure_message(host, NodeOutcome::failed, error.what());
  }
}

}  // namespace

ExitCode fleet_node_command(const Settings& settings) {
  if (settings.arguments.empty())
    throw UsageError("fleet node is for `cubeprobe fleet run` to start");
  const std::string host = environment("SLURMD_NODENAME").value_or(host_name());
  const std::string sender =
      fmt::format("{:08x}{:08x}", std::random_device{}(), std::random_device{}());
  // One write per frame, so that frames from nodes that share a pipe don't interleave.
  const auto send = [&](const Json& message) {
    for (const std::string& frame : cluster::frames_of(message, sender)) print(frame);
  };
  send(cluster::hello_message(host, environment(cluster::roster_variable).value_or("")));
  send(answer_for(host, settings.arguments.front()));
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
