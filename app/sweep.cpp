#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/terminal/console.hpp"
#include "app/terminal/report_view.hpp"
#include "app/terminal/results_view.hpp"
#include "lib/core/files.hpp"
#include "lib/export/json.hpp"
#include "lib/results/cache.hpp"
#include "lib/topology/discover.hpp"
#include "probes/engine.hpp"

namespace cubeprobe {
namespace {

std::optional<CacheFolder> cache_for(const Settings& settings) {
  if (settings.no_cache || settings.request.forces_anything() || settings.pin == Switch::off) {
    return std::nullopt;
  }
  const auto folder = chosen_cache_folder(settings);
  if (!folder) {
    spdlog::warn("nothing will be cached, since HOME is not set; name a folder with --cache");
    return std::nullopt;
  }
  return CacheFolder(*folder, log_warning);
}

void add_provenance(Report& report, const Settings& settings) {
  report.version = CUBEPROBE_VERSION;
  report.compiler = CUBEPROBE_COMPILER;
  report.libraries = {{"highway", highway_version()}, {"hwloc", hwloc_version()}};
  report.created_at = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  report.host = settings.host.value_or(host_name());
  report.labels = settings.labels;
  report.config = effective_config(settings);
}

// One file that can't be written must not cost the others, or the terminal's copy.
bool save(const std::string& json, std::span<const std::filesystem::path> outputs) {
  bool all_saved = true;
  for (const std::filesystem::path& output : outputs) {
    try {
      write_atomically(output, json);
    } catch (const Unavailable& error) {
      spdlog::error("{}", error.what());
      all_saved = false;
    }
  }
  return all_saved;
}

std::string cache_note(const Report& report, const std::filesystem::path& file) {
  bool searched = false;
  std::vector<std::string> provisional;
  for (const Result& result : report.results) {
    if (!result.figures || result.figures->source == Source::cache) continue;
    searched = true;
    if (result.figures->provisional) provisional.push_back(short_name(result.id));
  }
  if (!searched) return {};
  std::string note = fmt::format("Cached in {}\n", file.parent_path().string());
  if (provisional.empty()) return note;
  return note + paragraph("", fmt::format("Provisional, so kept only where nothing was cached "
                                          "before, and then searched again next time: {}.",
                                          fmt::join(provisional, ", ")));
}

}  // namespace

ExitCode sweep_command(const Settings& settings) {
  if (settings.dry_run) return dry_run_command(settings);
  if (settings.topology_file) {
    throw UsageError(
        "--topology describes another machine, which can't be measured; add --dry-run");
  }
  const Plan plan = make_plan(chosen_machine(settings), chosen_request(settings));
  const PoolOptions pool{.pin = settings.pin,
                         .spin = settings.spin,
                         .scheduler = settings.scheduler,
                         .stack_bytes = stack_bytes_from_environment()};
  for (const std::filesystem::path& output : settings.outputs) require_writable(output);

  const DeviceReport cpu = describe_cpu(plan.machine);
  const std::optional<CacheFolder> cache = cache_for(settings);
  if (cache) spdlog::debug("the cache file is {}", cache->file_of(cpu).string());
  const Calibration cached = cache && !settings.refresh ? cache->load(cpu) : Calibration{};
  Report report = [&] {
    ProgressBar bar(settings.verbosity);
    return run_plan(plan, cpu, pool, cached,
                    [&](std::string_view activity, double done) { bar.show(activity, done); });
  }();
  add_provenance(report, settings);

  const bool stored = cache && cache->store(report, cpu);
  const std::string json = dump_json(report_to_json(report));
  const bool saved = save(json, settings.outputs);
  if (settings.json) {
    for (const std::string& warning : grouped_warnings(report.results)) log_warning(warning);
    print(json);
  } else {
    const Style style = output_style();
    print(render_report(report, style) +
          style.paint(Ink::faint, stored ? cache_note(report, cache->file_of(cpu)) : ""));
  }

  ExitCode code = saved ? ExitCode::ok : ExitCode::unavailable;
  for (const Result& result : report.results) {
    if (result.status != Status::failed) continue;
    spdlog::error("{}: {}", result.id, result.reason.value_or(""));
    code = ExitCode::hardware_fault;
  }
  return code;
}

}  // namespace cubeprobe
