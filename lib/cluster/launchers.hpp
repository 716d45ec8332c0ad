// The command that starts one task on each node, with the whole node and bound to nothing.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace cubeprobe::cluster {

enum class LauncherKind { slurm, mpi, other };
inline constexpr std::array<std::string_view, 2> launcher_names{"slurm", "mpi"};

struct ClusterLauncher {
  LauncherKind kind = LauncherKind::other;
  std::vector<std::string> command;    // Only for LauncherKind::other.
  std::vector<std::string> arguments;  // From the user; they override the defaults.
  bool in_allocation = false;          // Running inside a Slurm allocation.

  // "srun", "mpirun" or the first word of the command.
  [[nodiscard]] std::string name() const;
};

// Throws UsageError if the words of `task` might not reach a node as they are.
std::vector<std::string> launch_command(const ClusterLauncher& launcher,
                                        const std::vector<std::string>& task);

}  // namespace cubeprobe::cluster
