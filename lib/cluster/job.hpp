// Runs a launcher, and keeps the nodes' reports and their roll in a folder.
#pragma once

#include <filesystem>
#include <functional>

#include "lib/analysis/fleet/hosts.hpp"
#include "lib/base/units.hpp"
#include "lib/cluster/launchers.hpp"
#include "lib/report/roll.hpp"

namespace cubeprobe::cluster {

struct Job {
  ClusterLauncher launcher;
  std::vector<std::string> command;  // From `launch_command`.
  std::filesystem::path folder;
  fleet::HostList expected;
  Seconds timeout{};    // As the user gave it.
  Seconds node_time{};  // The most that a node may take, with any soak.
};

// How the user follows a job.
struct JobDisplay {
  std::function<void(std::string_view activity, double done)> progress;
  std::function<void(const std::string& line)> relay;  // What else the launcher printed.
};

struct FinishedJob {
  Roll roll;
  bool roll_saved = true;  // If not, the error was logged.
};

// Throws Unavailable if the folder can't be written or no node started.
FinishedJob run_job(const Job& job, const JobDisplay& display);

}  // namespace cubeprobe::cluster
