#include <algorithm>

#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/fleet_job.hpp"
#include "lib/analysis/fleet/hosts.hpp"
#include "lib/base/files.hpp"
#include "lib/base/process.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/cluster/collector.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/io/views/layout/documents.hpp"
#include "lib/machine/activity.hpp"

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

void prepare_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Unavailable("can't make the folder {:?}: {}", folder.string(), error.message());
  require_writable(folder / "report.json");
}

// Saves `content` as STEM-TIME.EXTENSION, never overwriting a file. Returns the file's name.
std::string save_new(const fs::path& folder, const std::string& stem, std::string_view extension,
                     const std::string& content) {
  const std::string start =
      fmt::format("{}-{}", fleet::is_plain_host(stem) ? stem.substr(0, 200) : stable_hash(stem),
                  escaped(timestamp_now(), {{'-', ""}, {':', ""}}));
  std::string name = start + std::string(extension);
  for (int copy = 2; fs::exists(folder / name); ++copy)
    name = fmt::format("{}_{}{}", start, copy, extension);
  write_atomically(folder / name, content);
  return name;
}

// Runs the launcher, and shows what it prints that is not for the collector.
class RunningJob {
 public:
  RunningJob(const Settings& settings, cluster::Collector& collector)
      : collector_(collector), timeout_(node_time_limit(settings)), bar_(settings.verbosity) {}

  // The launcher's status, or nothing if it had to be stopped.
  std::optional<int> follow(const std::vector<std::string>& command) {
    cluster::LabelledLines output([this](const cluster::LabelledLine& line) {
      if (!collector_.take_output(line)) relay(line);
    });
    cluster::LabelledLines errors([this](const cluster::LabelledLine& line) {
      collector_.take_error(line);
      relay(line);
    });
    const auto status = follow_program(command, {[&](std::string_view bytes) { output.add(bytes); },
                                                 [&](std::string_view bytes) { errors.add(bytes); },
                                                 [this] { return is_overdue(); }});
    output.finish();
    errors.finish();
    return status;
  }

 private:
  // Each node enforces its own timeout. This one catches a node too stuck to report that.
  bool is_overdue() {
    const std::size_t started = collector_.started();
    const std::size_t finished = collector_.finished();
    if (std::exchange(events_, started + finished) != started + finished)
      last_event_ = steady_time();
    bar_.show(
        started == 0 ? "waiting for the nodes"
                     : fmt::format("{} of {} done", finished, counted(started, "node")),
        static_cast<double>(finished) / static_cast<double>(std::max<std::size_t>(started, 1)));
    return steady_time() - last_event_ > timeout_ * 1.05 + Seconds(3);
  }

  void relay(const cluster::LabelledLine& line) {
    constexpr std::size_t most_lines = 1000;
    if (line.text.empty() || ++relayed_ > most_lines + 1) return;
    bar_.interject(relayed_ > most_lines ? "cubeprobe: the rest of the launcher's text is left out"
                                         : printable(line.label + (line.label.empty() ? "" : ": ") +
                                                     line.text.substr(0, 500)));
  }

  cluster::Collector& collector_;
  Seconds timeout_;
  ProgressBar bar_;
  Seconds last_event_ = steady_time();
  std::size_t events_ = 0;
  std::size_t relayed_ = 0;
};

std::string launcher_problem(const std::string& name, std::optional<int> status, bool any_started) {
  if (any_started) {
    if (!status) return name + " was stopped, since no node answered for --timeout";
    return *status == 0 ? ""
                        : fmt::format("{} exited with status {}, so it may have missed a node",
                                      name, *status);
  }
  if (!status)
    return "no node started within --timeout; if the job was queued, raise that or use sbatch";
  if (*status == static_cast<int>(ExitCode::not_found)) {
    return fmt::format("no node started: {}, or cubeprobe on the nodes, was not found", name);
  }
  return fmt::format("no node started, and {} exited with status {}", name, *status);
}

}  // namespace

ExitCode fleet_run_command(const Settings& settings) {
  const FleetOptions& fleet = settings.fleet;
  const fs::path folder = reports_folder(settings);
  const cluster::ClusterLauncher launcher = chosen_launcher(settings);
  const std::vector<std::string> command = cluster::launch_command(
      launcher, {fleet.program.value_or(own_program()), "fleet", "node", encode_job(settings)});
  cluster::Collector::Setup setup{
      .expected = fleet.expect ? fleet::load_hosts(*fleet.expect) : fleet::HostList{},
      .keep = [&](const Report& report, const Json& json) {
        return save_new(folder, report.host, ".json", dump_json(json));
      }};
  for (const fs::path word : launcher.command) {
    if (word == launcher.name() || word.has_parent_path() || word.extension() == ".sh")
      setup.own_labels.insert(word.filename());
  }
  if (settings.dry_run) {
    print(settings.json ? dump_json({{"command", command}})
                        : cluster::joined_command(command) + "\n");
    return ExitCode::ok;
  }
  prepare_folder(folder);
  spdlog::debug("running {}", cluster::joined_command(command));

  // If this process is stopped, the folder must not look as if all had gone well.
  const fs::path roll_file =
      folder / save_new(folder, "run", roll_extension,
                        formats::roll_to_text(
                            {.created_at = timestamp_now(), .problem = "it has not finished"}));

  cluster::Collector collector(std::move(setup));
  const std::optional<int> status = RunningJob(settings, collector).follow(command);
  const bool any_started = collector.started() > 0;
  const std::string overdue = "it passed the --timeout of " + format_age(fleet.timeout);
  // If none started, the fault is the launcher's and not the nodes'.
  Roll roll = any_started ? collector.roll(status ? std::nullopt : std::optional(overdue)) : Roll{};
  roll.created_at = timestamp_now();
  if (roll.problem.empty()) roll.problem = launcher_problem(launcher.name(), status, any_started);
  ExitCode code = roll.exit_code();
  try {
    write_atomically(roll_file, formats::roll_to_text(roll));
  } catch (const Unavailable& error) {
    spdlog::error("{}", error.what());
    if (code == ExitCode::ok) code = ExitCode::unavailable;
  }
  if (!any_started) throw Unavailable("{}", roll.problem);
  if (settings.json) {
    print(formats::roll_to_text(roll));
  } else {
    show(views::roll_document(roll, cluster::joined_command({folder})));
  }
  return code;
}

}  // namespace cubeprobe::app
