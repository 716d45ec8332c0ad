#include "fuzz/targets.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "app/config/config_file.hpp"
#include "app/config/memory_spec.hpp"
#include "app/config/reductions.hpp"
#include "app/fleet_job.hpp"
#include "lib/analysis/fleet/hosts.hpp"
#include "lib/analysis/fleet/inventory.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/base/files.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/cluster/collector.hpp"
#include "lib/io/formats/cache.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/formats/saved.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/io/views/terminal/terminal.hpp"
#include "lib/machine/activity.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

void ensure(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// Nothing if it is refused.
template <typename Parser, typename... Arguments>
auto accepted(Parser parse, const Arguments&... arguments)
    -> std::optional<std::invoke_result_t<Parser, const Arguments&...>> {
  try {
    return parse(arguments...);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_sane(double value) {
  return std::isfinite(value) && value > 0;
}

// Whether it is accepted.
template <typename Value, typename Promise>
bool keeps(const std::optional<Value>& parsed, const char* what, Promise promise) {
  if (parsed) ensure(promise(*parsed), what);
  return parsed.has_value();
}

bool any(std::initializer_list<bool> outcomes) {
  return std::ranges::max(outcomes);
}

bool sizes(std::string_view text) {
  return any({
      keeps(accepted(parse_size, text), "a size reads back otherwise",
            [](Bytes size) { return size > 0 && parse_size(std::to_string(size)) == size; }),
      keeps(accepted(parse_rate, text), "a rate",
            [](const auto& rate) { return is_sane(rate.value); }),
      keeps(accepted(parse_amount, text, "FLOP"), "an amount", is_sane),
      keeps(accepted(parse_percent, text), "a share",
            [](double share) { return share >= 0 && share < 10; }),
      keeps(accepted(app::parse_memory_spec, text), "a bus rate",
            [](const probes::MemorySpec& spec) { return is_sane(spec.rate); }),
  });
}

bool times(std::string_view text) {
  constexpr std::chrono::hours day(24);
  return any({
      keeps(accepted(parse_time, text, day), "a time is out of range",
            [&](Seconds time) { return is_sane(time.count()) && time <= day; }),
      keeps(accepted(parse_timestamp, std::string(text)), "a moment reads back otherwise",
            [](std::time_t moment) {
              const std::string written = format_timestamp(moment);
              return written.size() == 20 && parse_timestamp(written) == moment;
            }),
  });
}

bool lists(std::string_view text) {
  return any({
      keeps(accepted(parse_number_list, text), "a list reads back otherwise",
            [](auto cpus) {
              std::ranges::sort(cpus);
              return parse_number_list(format_number_list(cpus)) == cpus;
            }),
      keeps(accepted(fleet::parse_hosts, text), "a host is not plain",
            [](const auto& hosts) {
              return hosts.names.size() <= fleet::most_hosts &&
                     std::ranges::all_of(hosts.names, fleet::is_plain_host);
            }),
  });
}

bool shapes(std::string_view text) {
  const auto reads_back = [](const Dims& shape) {
    return element_count(shape) > 0U && parse_dims(format_dims(shape)) == shape;
  };
  const auto blueprint = [&] {
    probes::Reductions reductions;
    app::force_field(reductions, text);
    return app::reductions_config(reductions);
  };
  return any({keeps(accepted(app::parse_shapes, text), "a shape reads back otherwise",
                    [&](const auto& all) { return std::ranges::all_of(all, reads_back); }),
              accepted(app::parse_axes, text).has_value(), accepted(blueprint).has_value()});
}

bool configs(std::string_view text) {
  const auto settings_of = [](std::string_view written) {
    return app::resolve_settings(app::parse_config(written, "config"), std::nullopt);
  };
  const auto repeats = [&](const app::Settings& settings) {
    const EffectiveConfig config = app::effective_config(settings);
    return app::effective_config(settings_of(dump_json(formats::config_to_json(config)))) == config;
  };
  return any({keeps(accepted(settings_of, text), "a config repeats another run", repeats),
              keeps(accepted(app::decode_job, text), "a job repeats another run", repeats)});
}

void write_every_way(const views::Answer& answer) {
  views::terminal_text(views::document_of(answer, views::Room::screen));
  views::terminal_text(views::document_of(answer, views::Room::text));
  for (const views::Format& format : views::all_formats()) {
    if (format.has(static_cast<views::Topic>(answer.index()))) std::ignore = format.render(answer);
  }
}

void write_fleet(const fleet::FleetInventory& inventory) {
  write_every_way(inventory.judge({.max_age = Seconds(1e9), .now = 2'000'000'000}));
}

void use_every_way(const formats::Saved& saved) {
  fleet::FleetInventory inventory;
  for (const Report& report : saved.reports) {
    write_every_way(views::ExportInput{{report}});
    inventory.add(fleet::node_of(report));
  }
  write_fleet(inventory);
  write_every_way(views::ExportInput{saved.reports, saved.comparison});
  if (saved.reports.empty()) return;
  write_every_way(
      views::ExportInput{saved.reports, words::of(gate::judge(saved.reports, saved.reports, {}))});
  const Json written = parse_json(formats::saved_text(saved.reports, saved.comparison));
  ensure(formats::read_saved({written}, "again").reports.size() == saved.reports.size(),
         "what was written reads back otherwise");
}

std::string saved_text(const std::string& name) {
  return parse_json(read_file(PROJECT_FOLDER "/tests/formats/1/" + name, 4 * mib)).dump();
}

void call_roll(const Roll& roll) {
  static const Run node = fleet::node_of(
      formats::read_saved({parse_json(saved_text("report.json"))}, "").reports.front());
  fleet::FleetInventory inventory;
  inventory.add(node);
  inventory.add(roll);
  write_fleet(inventory);
}

bool reports(std::string_view text) {
  const auto document = accepted(parse_json, text);
  if (!document) return false;
  const auto saved = accepted(formats::read_saved, formats::Document{*document}, "report");
  if (saved) use_every_way(*saved);
  const auto roll = accepted(formats::read_roll, *document);
  if (roll) call_roll(*roll);
  const auto cache = formats::from_newer_version(*document)
                         ? std::nullopt
                         : accepted(formats::calibration_from_json, *document, 2U, std::string());
  for (const auto& [id, entry] : cache.value_or(Calibration{})) {
    ensure(entry.fastest.workers <= 2, "a cache has more workers than CPUs");
    dump_json(formats::entry_to_json(entry));
  }
  const auto programs = cache ? accepted(formats::programs_from_json, *document, 2U) : std::nullopt;
  for (const auto& [name, program] : programs.value_or(TunedPrograms{})) {
    ensure(program.setting.threads <= 2, "a cache has more threads than CPUs");
    dump_json(formats::program_to_json(program));
  }
  return saved || roll || cache;
}

// The files' contents lie between form feeds.
bool cgroups(std::string_view text) {
  static const ScratchFolder root;
  const std::vector<std::string> parts = split(text, '\f');
  std::size_t at = 0;
  for (const char* const file : {"proc/self/cgroup",
                                 "proc/self/mountinfo",
                                 "proc/meminfo",
                                 "cg/a/cpu.max",
                                 "cg/a/memory.max",
                                 "cg/a/memory.current",
                                 "cg/a/memory.stat",
                                 "cg/cpu.cfs_quota_us",
                                 "cg/cpu.cfs_period_us",
                                 "cg/a/cpu.stat",
                                 "proc/stat",
                                 "proc/cpuinfo",
                                 "proc/loadavg",
                                 "sys/kernel/mm/transparent_hugepage/enabled",
                                 "sys/kernel/mm/transparent_hugepage/hpage_pmd_size",
                                 "proc/self/numa_maps",
                                 "proc/self/status",
                                 "proc/zoneinfo",
                                 "sys/devices/system/node/has_memory",
                                 "sys/devices/system/node/node0/meminfo"}) {
    root.write(file, at < parts.size() ? parts[at++] : "");
  }
  const Limits limits = read_limits(root.path());
  const Machine machine{{.cpus = std::vector<Cpu>(4)}, limits};
  ensure(full_launch(machine) >= 1 && full_launch(machine) <= 4, "a quota gives no launch");
  if (limits.quota)
    ensure(is_sane(limits.quota->cpus) && is_sane(limits.quota->period.count()), "a quota");
  if (limits.memory) ensure(limits.free_memory <= limits.memory, "more is free than the limit");
  activity_around(machine.topology.cpus, read_cpu_counters(limits, root.path()));
  read_conditions(machine.topology.cpus, root.path());
  return limits.quota.has_value();
}

bool launchers(std::string_view text) {
  const auto gathered = [&](std::size_t piece) {
    cluster::Collector collector(
        {.keep = [](const Report& report, const Json&) { return report.host; }});
    cluster::LabelledLines lines([&](const cluster::LabelledLine& line) {
      if (!collector.take_output(line)) collector.take_error(line);
    });
    for (std::size_t at = 0; at < text.size(); at += piece) lines.add(text.substr(at, piece));
    lines.finish();
    // Mutation alone would never get past the checksum.
    if (const auto message = accepted(parse_json, text)) {
      for (const std::string& frame : cluster::frames_of(*message, "a")) lines.add(frame);
    }
    return collector.roll({});
  };
  const Roll roll = gathered(7);
  const auto shown = [](const Roll& one) {
    return views::terminal_text(views::roll_document(one, ""));
  };
  ensure(shown(roll) == shown(gathered(text.size() + 1)),
         "the roll depends on how the output was cut");
  return !roll.nodes.empty();
}

// A small one for each kind of result, since a short input mutates to more effect.
std::vector<std::string> report_seeds() {
  std::vector<std::string> seeds{saved_text("verdict.json"), saved_text("run.roll")};
  const Json report = parse_json(saved_text("report.json"));
  std::set<std::string> probes;
  for (const Json& result : report["results"]) {
    if (!probes.insert(split(result["id"].get<std::string>(), '/')[1]).second) continue;
    Json one = report;
    one["results"] = Json::array({result});
    one["yardsticks"].clear();
    seeds.push_back(one.dump());
  }
  Json cache = parse_json(saved_text("cache.json"));
  const Json entries = cache["entries"];
  cache["programs"]["xz"] = formats::program_to_json({{2}, 0.2, "2027-01-01T00:00:00Z"});
  for (const char* const id : {"cpu/bandwidth/read", "cpu/curve/read-hot"}) {
    cache["entries"] = {{id, entries.at(id)}};
    seeds.push_back(cache.dump());
  }
  return seeds;
}

std::vector<std::string> launcher_seeds() {
  const Json report{
      {"host", "n1"}, {"status", "reported"}, {"report", parse_json(report_seeds()[2])}};
  const Json hello = cluster::hello_message("n1", "n[1-3]");
  const Json excuse = cluster::failure_message("n1", NodeOutcome::timed_out, "late");
  std::vector<std::string> seeds{report.dump(), hello.dump(), excuse.dump()};
  for (const std::string label : {"", " 0: ", "n1: ", "[1,0]<stdout>:"}) {
    seeds.push_back(fmt::format("{0}{1}n1\n{0}{2}n2: no route\n{0}{3}", label, cluster::node_marker,
                                cluster::frames_of(hello, "a").front(),
                                cluster::frames_of(excuse, "a").front()));
  }
  return seeds;
}

}  // namespace

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> targets{
      {"sizes",
       sizes,
       {"512MiB", "1.5 GB", "40GB/s", "150ns", "2 TFLOP/s", "5%", "8xLPDDR5X-8533/32"}},
      {"times", times, {"500ms", "1.5 h", "2026-12-25T16:00:00Z", "2026-12-25 16:00:00.25+01:00"}},
      {"lists", lists, {"0-3,8", "65535", "n[08-10,12].x login # head\r\nn1 slots=4"}},
      {"shapes",
       shapes,
       {"8192x8192,16x4M", "0,-1", "routine=cube,cube-size=8x2,idle=mask,planes=true"}},
      {"configs",
       configs,
       {saved_text("config.json"), "7b7d", R"({"access": "all", "workers": [1, "2-4"]} // c)"}},
      {"reports", reports, report_seeds()},
      {"cgroups",
       cgroups,
       {"0::/a\f30 24 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\fMemAvailable: 8388608 kB\f"
        "125000 50000\f4294967296\f4026531840\finactive_file 268435456\nactive_file "
        "0\f\f\fnr_throttled 3\f"
        "cpu 1 2 3 4 5 6 7 8\ncpu0 1 2 3 4 5 6 7 8\fmodel : 17\nflags : avx2 sse2\f0.5 0 0\falways "
        "[never]",
        "4:cpu,cpuacct:/d\f2 0 0:2 /d /c\\147 rw - cgroup cgroup rw,cpu\f\f\f\f\f\f50000\f100000"}},
      {"launchers", launchers, launcher_seeds()},
  };
  return targets;
}

}  // namespace cubeprobe
