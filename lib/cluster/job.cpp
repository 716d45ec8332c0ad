#include "lib/cluster/job.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "lib/base/command_line.hpp"
#include "lib/base/files.hpp"
#include "lib/base/process.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/cluster/collector.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/machine/activity.hpp"

namespace cubeprobe::cluster {
namespace {

namespace fs = std::filesystem;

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
  RunningJob(Seconds timeout, const JobDisplay& display, Collector& collector)
      : collector_(collector), timeout_(timeout), display_(display) {}

  // The launcher's status, or nothing if it had to be stopped.
  std::optional<int> follow(const std::vector<std::string>& command) {
    LabelledLines output([this](const LabelledLine& line) {
      if (!collector_.take_output(line)) relay(line);
    });
    LabelledLines errors([this](const LabelledLine& line) {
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
    display_.progress(
        started == 0 ? "waiting for the nodes"
                     : fmt::format("{} of {} done", finished, counted(started, "node")),
        static_cast<double>(finished) / static_cast<double>(std::max<std::size_t>(started, 1)));
    return steady_time() - last_event_ > timeout_ * 1.05 + Seconds(3);
  }

  void relay(const LabelledLine& line) {
    constexpr std::size_t most_lines = 1000;
    if (line.text.empty() || ++relayed_ > most_lines + 1) return;
    display_.relay(relayed_ > most_lines ? "cubeprobe: the rest of the launcher's text is left out"
                                         : printable(line.label + (line.label.empty() ? "" : ": ") +
                                                     line.text.substr(0, 500)));
  }

  Collector& collector_;
  Seconds timeout_;
  const JobDisplay& display_;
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

Collector collector_for(const Job& job) {
  Collector::Setup setup{.expected = job.expected,
                         .keep = [&job](const Report& report, const Json& json) {
                           return save_new(job.folder, report.host, ".json", dump_json(json));
                         }};
  for (const fs::path word : job.launcher.command) {
    if (word == job.launcher.name() || word.has_parent_path() || word.extension() == ".sh")
      setup.own_labels.insert(word.filename());
  }
  return Collector(std::move(setup));
}

}  // namespace

FinishedJob run_job(const Job& job, const JobDisplay& display) {
  prepare_folder(job.folder);
  spdlog::debug("running {}", joined_command(job.command));
  // If this process is stopped, the folder must not look as if all had gone well.
  const Roll unfinished{.created_at = timestamp_now(), .problem = "it has not finished"};
  const fs::path roll_file =
      job.folder / save_new(job.folder, "run", roll_extension, formats::roll_to_text(unfinished));

  Collector collector = collector_for(job);
  const std::optional<int> status =
      RunningJob(job.node_time, display, collector).follow(job.command);
  const bool any_started = collector.started() > 0;
  const std::string overdue = "it passed the --timeout of " + format_age(job.timeout);
  FinishedJob finished;
  Roll& roll = finished.roll;
  // If none started, the fault is the launcher's and not the nodes'.
  if (any_started) roll = collector.roll(status ? std::nullopt : std::optional(overdue));
  roll.created_at = timestamp_now();
  if (roll.problem.empty())
    roll.problem = launcher_problem(job.launcher.name(), status, any_started);
  try {
    write_atomically(roll_file, formats::roll_to_text(roll));
  } catch (const Unavailable& error) {
    spdlog::error("{}", error.what());
    finished.roll_saved = false;
  }
  if (!any_started) throw Unavailable("{}", roll.problem);
  return finished;
}

}  // namespace cubeprobe::cluster
