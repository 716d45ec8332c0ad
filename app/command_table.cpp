#include "app/command_table.hpp"

#include <algorithm>

#include "app/ceiling.hpp"
#include "app/commands.hpp"
#include "app/config/config_file.hpp"
#include "app/config/values.hpp"

namespace cubeprobe::app {
namespace {

Parameter parameter_of(const Option& option) {
  const bool has_letter = option.name == "verbose" || option.name == "quiet";
  return {"--" + option.name, option.placeholder,
          option.help,        heading(option.group),
          option.choices,     has_letter ? "-" + option.name.substr(0, 1) : ""};
}

// A shared option, for a command in which it means something of its own.
Parameter reworded(const std::string& name, std::string help) {
  Parameter parameter = parameter_of(*std::ranges::find(all_options(), name, &Option::name));
  parameter.help = std::move(help);
  return parameter;
}

std::vector<Command> make_commands() {
  using enum OptionGroup;
  std::vector<std::string> questions{"threads", "cpus"};
  std::ranges::copy(workload_names(), std::back_inserter(questions));
  // clang-format off
  return {
      {"sweep", "Measure memory, caches and compute, and the threads they need", sweep_command,
       {probe, workload, budget, time_limit, repeat, device, reductions, slices, workers, cache_folder, cache_use,
        labels, host, files, details, dry_run, other_machine, output}},
      {"doctor", "Check memory channels, clocks, errors and links, without measuring", doctor_command,
       {sysroot, other_machine, output}},
      {"soak", "Burn in: check memory and load all the cores", soak_command,
       {duration, workload, device, slices, workers, cache_folder, cache_use, labels, host, files,
        details, dry_run, output},
       {reworded("duration", "How long to soak; it is required: 30min, 8h"),
        reworded("size", "The memory to check (85% of what is free)")}},
      {"diff", "Show saved reports side by side", diff_command,
       {files, format, output}, {{"files", "FILE|DIR...", "The reports; ratios are to the first"}},
       "", "default", views::Topic::diff},
      {"get", "Print the threads or CPUs to use, or a measured figure", get_command,
       {field, command_name, choice, device, slices, cache_folder, output},
       {{"access", "WHAT", "threads (default) or cpus; the threads for an access such as triad, for sum or for compute; or a result such as latency or f64", "", questions, "--access"},
        reworded("name", "Answer for the program that was tuned under this name")}},
      {"tune", "Find the threads, CPUs and pages that make a program fastest", tune_command,
       {command_name, command_figure, timeout, budget, slices, cache_folder, output},
       {reworded("budget", "The most time to take (2min, or more if its runs are slow)")},
       "COMMAND [ARGUMENT]..."},
      {"run", "Start a program with the best threads and CPUs", run_command,
       {command_name, choice, binding, slices, cache_folder, output},
       {{"--access", "ACCESS", "Take a sweep's advice for this access (default read), or for sum or compute", "", workload_names()},
        reworded("name", "Apply what was tuned under this name")},
       "PROGRAM [ARGUMENT]..."},
      {"ceiling", "Give the least time that a kernel can take here", ceiling_command,
       {roofline, device, slices, cache_folder, output},
       {{"--access", "ACCESS", "The kernel's access pattern: read (default), triad, ... or random", "", ceiling_accesses()},
        {"--output", "FILE", "Draw the kernel on a roofline, in this HTML file"}}},
      {"baseline", "Record the healthy machine, for later checks", baseline_command,
       {recording, noise, verdict, repeats, own_benchmark, command_name, command_figure, timeout,
        probe, workload, budget, time_limit, device, reductions, slices, workers, cache_folder,
        cache_use, labels, host, dry_run, other_machine, output},
       {{"--output", "FILE", "The baseline, in JSON. If it exists, it is extended", heading(recording)}},
       "COMMAND [ARGUMENT]..."},
      {"check", "Judge a program against its old version, or the machine", check_command,
       {baseline, noise, verdict, repeats, learning, own_benchmark, command_name, command_figure,
        timeout, probe, workload, budget, time_limit, device, reductions, slices, labels, host, files,
        format, output},
       {{"--against", "'OLD COMMAND'", "Run this and your command in turns, with no baseline", heading(baseline)},
        reworded("threshold", "Smaller changes pass (5%, or 2% with --against). ID, which may contain *, limits it to some results"),
        reworded("budget", "The most time to take (19s with --against, or more if its runs are slow)")},
       "COMMAND [ARGUMENT]..."},
      {"compare", "Judge saved reports against a baseline", compare_command,
       {baseline, candidate, noise, verdict, files, format, output}},
      {"report", "Turn saved reports into another format", report_command,
       {baseline, noise, files, format, details, output},
       {{"files", "FILE|DIR...", "Reports, baselines or one verdict to convert"}}},
      {"fleet", "Measure a cluster's nodes, and find the slow ones"},
      {"fleet run", "Sweep each node once, and gather the reports", fleet_run_command,
       {launch, timeout, expected_hosts, probe, workload, budget, time_limit, duration, device,
        reductions, labels, dry_run, output},
       {{"--output", "DIR", "Folder to save the nodes' reports in", heading(launch)},
        reworded("timeout", "Time limit for each node (10min)")},
       "LAUNCHER-ARGUMENT...", "fleet"},
      {"fleet report", "Name the slow, missing and stale nodes", fleet_report_command,
       {expected_hosts, fleet_report, baseline, noise, verdict, files, format, output},
       {{"files", "FILE|DIR...", "The nodes' reports to judge"}},
       "", "default", views::Topic::fleet},
      {"fleet node", "", fleet_node_command, {}, {{"job", "JOB", "A config, encoded by fleet run"}}},
      {"devices", "List the CPU and the GPUs, and why any are missing", devices_command,
       {slices, output}},
      {"topology", "Show the usable CPUs and their placement order", topology_command,
       {slices, other_machine, output}},
      // The cache options may also come before the subcommand.
      {"cache", "Show, locate or clear what sweep and tune have found", nullptr, {cache_folder}},
      {"cache show", "Show what is cached for this machine", cache_show_command,
       {device, slices, cache_folder, output}},
      {"cache path", "Print the cache folder", cache_path_command, {cache_folder, output}},
      {"cache clear", "Remove every machine's cache file", cache_clear_command,
       {cache_folder, output}},
      {"complete", "", complete_command, {}, {}, "WORD..."},
      {"man-page", "", man_page_command},
  };
  // clang-format on
}

}  // namespace

bool Command::takes(OptionGroup group) const {
  return std::ranges::count(groups, group) > 0;
}

std::vector<Parameter> Command::parameters() const {
  std::vector<Parameter> all = own;
  if (takes(OptionGroup::output)) {
    all.insert(all.begin(), {"--config", "FILE|PRESET",
                             "A preset (quick, full, stream or fleet), or a JSON file of options",
                             "", preset_names()});
  }
  for (const Option& option : all_options()) {
    if (!takes(option.group) || std::ranges::count(own, "--" + option.name, &Parameter::name) > 0)
      continue;
    all.push_back(parameter_of(option));
    if (option.name == "format") all.back().choices = views::format_names(topic);
  }
  return all;
}

std::string Command::parent() const {
  const std::size_t blank = name.rfind(' ');
  return blank == std::string::npos ? "" : name.substr(0, blank);
}

std::span<const Command> all_commands() {
  static const std::vector<Command> commands = make_commands();
  return commands;
}

std::vector<std::string> command_words(const std::string& parent) {
  std::vector<std::string> words;
  for (const Command& command : all_commands()) {
    if (!command.help.empty() && command.parent() == parent) words.push_back(command.last_word());
  }
  return words;
}

}  // namespace cubeprobe::app
