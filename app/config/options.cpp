#include "app/config/options.hpp"

#include <array>

#include "app/config/gate.hpp"
#include "app/config/memory_spec.hpp"
#include "app/config/reductions.hpp"
#include "app/config/values.hpp"
#include "lib/base/command_line.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "probes/support/access.hpp"

namespace cubeprobe::app {
namespace {

using Group = OptionGroup;
using Type = OptionType;
using Text = std::string_view;
using Figure = probes::command::FigurePattern::Kind;

template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const Named& thing : things) names.push_back(thing.name);
  return names;
}

std::vector<std::string> strings(std::span<const Text> names) {
  return {names.begin(), names.end()};
}

template <bool Settings::* Flag>
void set_flag(Settings& settings, Text text) {
  settings.*Flag = text == "true";
}

template <Slice Slices::* Level, std::size_t Slice::* End>
void set_slice(Settings& settings, Text text) {
  settings.slices.*Level.*End = parse_count(text);
}

template <Verbosity Level>
void set_verbosity(Settings& settings, Text text) {
  if (text == "true") settings.verbosity = Level;
}

std::vector<Option> make_options() {
  // clang-format off
  return {
      {"probe", Group::probe, Type::names, "LIST", "What to measure: any of the probes, or all",
       [](Settings& s, Text t) {
         s.request.probes = parse_names(t, names_of(probes::all_probes()), "probe");
       }, names_of(probes::all_probes())},
      {"access", Group::probe, Type::names, "LIST",
       fmt::format("Access patterns: {}", joined(names_of(probes::bandwidth_accesses()))),
       [](Settings& s, Text t) {
         s.request.accesses = parse_names(t, names_of(probes::bandwidth_accesses()), "access");
       }, names_of(probes::bandwidth_accesses())},
      {"device", Group::device, Type::names, "LIST", "Devices: cpu, cuda:0, opencl, ... or all",
       [](Settings& s, Text t) { s.devices = parse_devices(t); }, {"cpu", "cuda", "opencl", "all"}},
      {"budget", Group::budget, Type::text, "TIME", "The most time to search and measure for: 10s, 5min. Results that don't fit are skipped",
       [](Settings& s, Text t) {
         s.request.budget = parse_time(t);
         s.request.time_limit.reset();  // A budget overrides a preset's limit.
       }},
      {"time-limit", Group::time_limit, Type::text, "TIME",
       "Shorten a longer sweep to about this time, but skip nothing",
       [](Settings& s, Text t) { s.request.time_limit = parse_time(t); }},
      {"workers", Group::workload, Type::numbers, "LIST",
       "Try only these worker counts, or all (not cached)",
       [](Settings& s, Text t) { s.request.workers = parse_workers(t); }},
      {"size", Group::workload, Type::size, "BYTES",
       "Total size of a kernel's arrays, such as 1GiB (not cached)",
       [](Settings& s, Text t) { s.request.size = parse_size(t); }},
      {"isa", Group::workload, Type::text, "NAME", "Use only this SIMD target: avx2 (not cached)",
       [](Settings& s, Text t) { s.request.isa = Isa{isa_name(t)}; }, strings(isa_names)},
      {"memory-spec", Group::workload, Type::text, "SPEC",
       "Installed memory, such as 8xDDR5-4800, where the firmware doesn't tell or is wrong",
       [](Settings& s, Text t) { s.request.memory_spec = parse_memory_spec(t); }},

      {"duration", Group::duration, Type::text, "TIME", "Soak for this long: 30min, 8h",
       [](Settings& s, Text t) { s.request.duration = parse_time(t, std::chrono::days(30)); }},

      {"repeat", Group::repeat, Type::text, "FILE",
       "Measure a saved report's workload and configurations again",
       [](Settings& s, Text t) { s.repeat = parse_path(t); }},

      {"runs", Group::recording, Type::count, "N", "Number of runs to record (10)",
       [](Settings& s, Text t) { s.gate.runs = parse_count_within(t, 1, 1000); }},
      {"interval", Group::recording, Type::text, "TIME", "Pause between runs (2s)",
       [](Settings& s, Text t) { s.gate.interval = parse_pause(t); }},
      {"replace", Group::recording, Type::flag, "", "Overwrite the baseline, don't extend it",
       [](Settings& s, Text t) { s.gate.replace = t == "true"; }},
      {"baseline", Group::baseline, Type::files, "FILE|DIR...", "Baselines or reports of the healthy machine",
       [](Settings& s, Text t) { s.gate.baseline.push_back(parse_path(t)); }},
      {"candidate", Group::candidate, Type::files, "FILE|DIR...", "The reports to judge",
       [](Settings& s, Text t) { s.gate.candidates.push_back(parse_path(t)); }},
      {"threshold", Group::noise, Type::rules, "[ID=]N%",
       "Smaller changes pass (5%). ID, which may contain *, limits it to some results",
       [](Settings& s, Text t) { add_threshold(s.gate, t); }},
      {"assume-noise", Group::noise, Type::text, "N%",
       "Run-to-run noise to assume when the baseline is too small to measure it (5%)",
       [](Settings& s, Text t) { s.gate.rules.assumed_noise = parse_percent(t); }},
      {"must-detect", Group::verdict, Type::text, "N%",
       "Report inconclusive unless a drop of this size can be ruled out (5% with --against)",
       [](Settings& s, Text t) { s.gate.rules.must_detect = parse_drop(t); }},
      {"floor", Group::verdict, Type::rules, "ID=VALUE",
       "Fail if a result is worse than VALUE: cpu/bandwidth/read=40GB/s",
       [](Settings& s, Text t) { add_floor(s.gate.rules, t); }},
      {"allow", Group::verdict, Type::names, "LIST",
       "Verdicts that exit 0: inconclusive, not-comparable",
       [](Settings& s, Text t) { s.gate.rules.allowed = parse_allowed(t); },
       {"inconclusive", "not-comparable"}},
      {"learn", Group::learning, Type::flag, "",
       "Record a model that the baseline lacks, and add runs that pass to it",
       [](Settings& s, Text t) { s.gate.rules.learns = t == "true"; }},
      {"metric", Group::own_benchmark, Type::pairs, "NAME=VALUE",
       "A figure of your own benchmark, as a time or a rate: jacobi=1.5s, ingest=40kop/s",
       [](Settings& s, Text t) { add_metric(s.gate, t); }},
      {"repeats", Group::repeats, Type::count, "N", "Maximum extra runs to confirm a failure (2)",
       [](Settings& s, Text t) { s.gate.repeats = parse_count_within(t, 0, 9); }},

      {"name", Group::command_name, Type::text, "NAME", "What to call the command, in place of its program's name",
       [](Settings& s, Text t) { s.command.name = parse_own_name(t); }},
      {"rate-from", Group::command_figure, Type::text, "REGEX",
       "Take a rate from the command's output, in place of timing it: '([0-9.]+) tokens/s'",
       [](Settings& s, Text t) { s.command.figure.emplace(parse_text(t), Figure::rate); }},
      {"time-from", Group::command_figure, Type::text, "REGEX",
       "Take a time from the command's output: 'took ([0-9.]+ ?ms)'",
       [](Settings& s, Text t) { s.command.figure.emplace(parse_text(t), Figure::time); }},
      {"timeout", Group::timeout, Type::text, "TIME",
       "End a run of the command after this long (10 times its usual time)",
       [](Settings& s, Text t) { s.command.timeout = s.fleet.timeout = parse_time(t); }},

      {"launcher", Group::launch, Type::text, "NAME",
       "Reach the nodes with slurm or mpi; arguments for the launcher follow --",
       [](Settings& s, Text t) {
         s.fleet.launcher = parse_choice<cluster::LauncherKind>(t, cluster::launcher_names, "launcher");
         s.fleet.launcher_command.clear();
       }, strings(cluster::launcher_names)},
      {"launcher-command", Group::launch, Type::text, "COMMAND",
       "Reach the nodes with this command instead: 'clush -w node[1-8]'",
       [](Settings& s, Text t) {
         s.fleet.launcher = cluster::LauncherKind::other;
         s.fleet.launcher_command = split_command(parse_text(t));
       }},
      {"program", Group::launch, Type::text, "FILE", "Path of cubeprobe on the nodes, if different",
       [](Settings& s, Text t) { s.fleet.program = parse_path(t); }},
      {"allow-partial", Group::launch, Type::flag, "",
       "Measure a node even if only some of its CPUs are usable",
       [](Settings& s, Text t) { s.fleet.allow_partial = t == "true"; }},
      {"expect", Group::expected_hosts, Type::text, "FILE", "File of the hosts that should report",
       [](Settings& s, Text t) { s.fleet.expect = parse_path(t); }},
      {"max-age", Group::fleet_report, Type::text, "TIME", "Treat older reports as stale: 36h, 7d",
       [](Settings& s, Text t) { s.fleet.max_age = parse_time(t, std::chrono::days(3650)); }},
      {"group-by", Group::fleet_report, Type::text, "LABEL",
       "Compare only nodes that have the same value for this label",
       [](Settings& s, Text t) { s.fleet.group_by = parse_text(t); }},

      {"field", Group::field, Type::text, "NAME", "What to print: workers (the default for an access), cpus or value",
       [](Settings& s, Text t) {
         s.query.field = parse_choice<Field>(lower_case(t) == "threads" ? "workers" : t, std::array<Text, 3>{"workers", "cpus", "value"}, "field");
       }, {"workers", "cpus", "value"}},
      {"tuned", Group::choice, Type::flag, "",
       "Choose the fewest workers that a tuned (multi-stream, prefetching) loop needs",
       [](Settings& s, Text t) { s.query.tuned = t == "true"; }},
      {"fastest", Group::choice, Type::flag, "", "Choose the workers that run a tuned loop fastest",
       [](Settings& s, Text t) { s.query.fastest = t == "true"; }},
      {"bind", Group::binding, Type::flag, "", "Pin each OpenMP thread to one CPU",
       [](Settings& s, Text t) { s.query.bind = t == "true"; }},
      {"bytes", Group::roofline, Type::size, "BYTES", "Total size of the kernel's arrays: 24MiB",
       [](Settings& s, Text t) { s.query.bytes = parse_size(t); }},
      {"working-set", Group::roofline, Type::size, "BYTES",
       "Size of the kernel's data, if --bytes is its traffic",
       [](Settings& s, Text t) { s.query.working_set = parse_size(t); }},
      {"seconds", Group::roofline, Type::text, "TIME",
       "The kernel's measured time, to set against the bound: 12ms, 0.012",
       [](Settings& s, Text t) { s.query.seconds = parse_seconds(t); }},
      {"flops", Group::roofline, Type::size, "N", "Arithmetic operations in the kernel: 2e9, 2G",
       [](Settings& s, Text t) {
         s.query.flops = trim(t) == "0" ? std::nullopt : std::optional(parse_amount(t, "FLOP"));
       }},
      {"precision", Group::roofline, Type::text, "TYPE",
       "Type of the kernel's arithmetic: f32 (default), f64, f16, bf16 or i8",
       [](Settings& s, Text t) { s.query.precision = parse_precision(t); }},
      {"cold", Group::roofline, Type::flag, "", "Assume that none of the data is in a cache",
       [](Settings& s, Text t) { s.query.cold = t == "true"; }},

      {"op", Group::reductions, Type::names, "LIST",
       fmt::format("Reductions to run: {}", joined(reduce_op_names)),
       [](Settings& s, Text t) { s.request.reductions.ops = parse_ops(t); },
       strings(reduce_op_names)},
      {"dtype", Group::reductions, Type::names, "LIST",
       "Element types: f32, f64, f16, bf16, i32, i8 or all",
       [](Settings& s, Text t) { s.request.reductions.types = parse_types(t); }},
      {"shape", Group::reductions, Type::numbers, "LIST", "Row-major shapes: 8192x8192, 16x4M, 64M",
       [](Settings& s, Text t) { s.request.reductions.shapes = parse_shapes(t); }},
      {"axis", Group::reductions, Type::signed_numbers, "LIST",
       "Axes to reduce, from 0 (default -1, the last)",
       [](Settings& s, Text t) { s.request.reductions.axes = parse_axes(t); }},
      {"routine", Group::reductions, Type::text, "NAME",
       "What reduces each output: auto, or force unit, plane or cube (not cached)",
       [](Settings& s, Text t) { s.request.reductions.routine = parse_routine(t); },
       {"auto", "unit", "plane", "cube"}},
      {"blueprint", Group::reductions, Type::fields, "K=V",
       "Force a field of the launch plan: cube-size=8",
       [](Settings& s, Text t) { force_field(s.request.reductions, t); }},

      {"cpus", Group::slices, Type::numbers, "LIST", "Use only these CPU ids: 0-3,8",
       [](Settings& s, Text t) { s.slices.cpu_list = parse_number_list(t); }},
      {"core-kind", Group::slices, Type::text, "KIND",
       "Cores to use: all, or fast for the fastest kind",
       [](Settings& s, Text t) {
         const auto kind = pick_name(t, std::vector<std::string>{"all", "fast"}, "core kind");
         s.slices.core_kind = kind == "fast" ? CoreKind::fast : CoreKind::all;
       }, {"all", "fast"}},
      {"skip-packages", Group::slices, Type::count, "N", "Leave out the first N packages (sockets)",
       set_slice<&Slices::packages, &Slice::skip>},
      {"max-packages", Group::slices, Type::count, "N", "Use at most N packages (0: all)",
       set_slice<&Slices::packages, &Slice::max>},
      {"skip-clusters", Group::slices, Type::count, "N",
       "Leave out the first N clusters (CPUs that share a last-level cache)",
       set_slice<&Slices::clusters, &Slice::skip>},
      {"max-clusters", Group::slices, Type::count, "N",
       "Use at most N last-level cache clusters (0: all)",
       set_slice<&Slices::clusters, &Slice::max>},
      {"skip-cpus", Group::slices, Type::count, "N", "Leave out the N lowest CPU ids",
       set_slice<&Slices::cpus, &Slice::skip>},
      {"max-cpus", Group::slices, Type::count, "N", "Use at most N CPUs, lowest ids first (0: all)",
       set_slice<&Slices::cpus, &Slice::max>},
      {"max-workers", Group::slices, Type::count, "N",
       "Use at most N CPUs, in placement order (0: all)",
       [](Settings& s, Text t) { s.slices.max_workers = parse_count(t); }},

      {"pin", Group::workers, Type::text, "MODE", "Pin each worker to a CPU: auto, on or off",
       [](Settings& s, Text t) { s.pin = parse_switch(t); }, strings(switch_names)},
      {"spin", Group::workers, Type::text, "MODE",
       "Idle workers poll before sleeping: auto, on or off",
       [](Settings& s, Text t) { s.spin = parse_switch(t); }, strings(switch_names)},
      {"scheduler", Group::workers, Type::text, "NAME",
       "The pool's scheduler: naive, aside or dispatcher (default); docs/probes.md compares them",
       [](Settings& s, Text t) {
         s.scheduler = parse_choice<SchedulerKind>(t, scheduler_names, "scheduler");
       }, strings(scheduler_names)},

      {"cache", Group::cache_folder, Type::text, "DIR", "The cache folder (or CUBEPROBE_CACHE_DIR)",
       [](Settings& s, Text t) { s.cache_folder = parse_path(t); }},
      {"no-cache", Group::cache_use, Type::flag, "", "Neither read nor write the cache",
       set_flag<&Settings::no_cache>},
      {"refresh", Group::cache_use, Type::flag, "", "Search again, ignoring cached configurations",
       set_flag<&Settings::refresh>},

      {"output", Group::files, Type::files, "[FORMAT:]FILE",
       "Save the output to FILE, in FORMAT or as its extension implies",
       [](Settings& s, Text t) { s.outputs.push_back(parse_output(t)); }},
      {"format", Group::format, Type::text, "FORMAT",
       "Format of --output, or else of standard output",
       [](Settings& s, Text t) { s.format = &views::format_named(t); }},
      {"label", Group::labels, Type::pairs, "K=V", "Add a label to the report",
       [](Settings& s, Text t) {
         const auto [key, value] = parse_label(t);
         s.labels[key] = value;
       }},
      {"host", Group::host, Type::text, "NAME", "Host name to record in the report",
       [](Settings& s, Text t) { s.host = parse_text(t); }},
      {"details", Group::details, Type::flag, "", "Print every result, with its variants, curves and matrices",
       set_flag<&Settings::details>},
      {"dry-run", Group::dry_run, Type::flag, "", "Show the plan; allocate and measure nothing",
       set_flag<&Settings::dry_run>},

      {"topology", Group::other_machine, Type::text, "FILE.xml",
       "Use the machine that this lstopo file describes",
       [](Settings& s, Text t) { s.topology_file = parse_path(t); }},
      {"sysroot", Group::sysroot, Type::text, "DIR", "Read /proc, /sys and /run under this folder",
       [](Settings& s, Text t) { s.sysroot = parse_path(t); }},

      {"json", Group::output, Type::flag, "", "Print one JSON document and nothing else",
       set_flag<&Settings::json>},
      {"verbose", Group::output, Type::flag, "", "Log each stage", set_verbosity<Verbosity::verbose>},
      {"quiet", Group::output, Type::flag, "", "Show no progress, and log only errors",
       set_verbosity<Verbosity::quiet>},
  };
  // clang-format on
}

}  // namespace

std::span<const Option> all_options() {
  static const std::vector<Option> options = make_options();
  return options;
}

bool is_of_workload(const Option& option) {
  using enum OptionGroup;
  constexpr std::array groups{probe, workload, device, reductions, workers};
  return std::ranges::count(groups, option.group) > 0 && option.name != "memory-spec";
}

std::string heading(OptionGroup group) {
  using enum OptionGroup;
  const std::map<std::string, std::vector<OptionGroup>> headings{
      {"What to measure", {probe, workload, device, budget, time_limit, duration, repeat}},
      {"Which machine and CPUs", {slices, other_machine, sysroot}},
      {"The command", {command_name, command_figure, timeout}},
      {"Answer", {choice, field, binding}},
      {"The kernel", {roofline}},
      {"Reductions", {reductions}},
      {"Workers", {workers}},
      {"Cache", {cache_folder, cache_use}},
      {"Nodes", {launch, expected_hosts, fleet_report}},
      {"Report", {labels, host, dry_run, files, format, details}},
      {"Runs", {recording}},
      {"The gate", {baseline, candidate, noise, verdict, repeats, learning, own_benchmark}}};
  for (const auto& [name, groups] : headings) {
    if (std::ranges::count(groups, group) > 0) return name;
  }
  return "Output";
}

}  // namespace cubeprobe::app
