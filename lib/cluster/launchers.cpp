#include "lib/cluster/launchers.hpp"

#include <algorithm>

#include "lib/base/command_line.hpp"
#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "lib/cluster/collector.hpp"

namespace cubeprobe::cluster {
namespace {

using Words = std::vector<std::string>;

void append_words(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words srun_words(const ClusterLauncher& launcher) {
  Words words{"env"};
  // The step would otherwise inherit the job's task and CPU counts.
  for (const char* const count : {"SLURM_NTASKS", "SLURM_NPROCS", "SLURM_CPUS_PER_TASK",
                                  "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_HINT"}) {
    append_words(words, {"-u", count});
  }
  // Within an allocation, --exclusive would limit the step to one CPU per task.
  append_words(words, {"srun", "--job-name=cubeprobe", "--ntasks-per-node=1",
                       launcher.in_allocation ? "--whole" : "--exclusive", "--mem=0",
                       "--cpu-bind=none", "--mpi=none", "--label",
                       // Keep the other nodes running when one exits or fails.
                       "--no-kill", "--kill-on-bad-exit=0", "--wait=0"});
  return words;
}

Words mpirun_words(const ClusterLauncher& launcher) {
  // Keep the other nodes running when one fails: one variable each for Open MPI 4 and 5.
  Words words{"env", "OMPI_MCA_orte_enable_recovery=1", "PRTE_MCA_state_base_recoverable=1",
              "mpirun", "--tag-output"};
  // mpirun refuses an option that is given twice.
  for (const auto& [option, value] :
       {std::pair("-map-by", "ppr:1:node"), std::pair("-bind-to", "none")}) {
    const auto gives = [name = option](const std::string& word) { return word.find(name) <= 1; };
    if (std::ranges::none_of(launcher.arguments, gives)) {
      append_words(words, {fmt::format("-{}", option), value});
    }
  }
  return words;
}

// A wrapper that prints the node's name even if cubeprobe can't start, and always exits 0.
std::string node_script(const ClusterLauncher& launcher) {
  std::string script = fmt::format(R"(echo "{}${{SLURMD_NODENAME:-$(uname -n)}}"; )", node_marker);
  if (launcher.kind == LauncherKind::slurm) {
    script += fmt::format("export {}=$SLURM_STEP_NODELIST; ", roster_variable);
  }
  // srun's --exclusive gives the job whole nodes, but limits its step to one CPU per task, and
  // can't be combined with --whole. If the task is so limited, the script starts a second step.
  // nproc would give OpenMP's count in place of the task's CPUs.
  if (launcher.kind == LauncherKind::slurm && !launcher.in_allocation) {
    script +=
        R"sh([ -z "$SLURM_STEP_ID" ] || )sh"
        R"sh([ "$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)" -ge )sh"
        R"sh("$(getconf _NPROCESSORS_ONLN)" ] || )sh"
        R"(set -- env -u SLURM_LABELIO srun --overlap --whole --mem=0 --cpu-bind=none --mpi=none )"
        R"(--quiet --nodes=1 --ntasks=1 --nodelist="$SLURMD_NODENAME" "$@"; )";
  }
  return script + R"("$@"; exit 0)";
}

}  // namespace

std::string ClusterLauncher::name() const {
  if (kind == LauncherKind::other) return command.front();
  return kind == LauncherKind::slurm ? "srun" : "mpirun";
}

Words launch_command(const ClusterLauncher& launcher, const Words& task) {
  Words words = launcher.command;
  if (launcher.kind == LauncherKind::slurm) words = srun_words(launcher);
  if (launcher.kind == LauncherKind::mpi) words = mpirun_words(launcher);
  append_words(words, launcher.arguments);
  if (launcher.kind != LauncherKind::other) {
    append_words(words, {"/bin/sh", "-c", node_script(launcher), "sh"});
  } else if (const auto odd = std::ranges::find_if_not(task, needs_no_quotes); odd != task.end()) {
    // ssh and clush hand the words to a shell, and others don't, so no quoting suits all.
    throw UsageError("a shell on the nodes might misread {:?}; give --program a plainer path",
                     *odd);
  }
  append_words(words, task);
  return words;
}

}  // namespace cubeprobe::cluster
