#include "app/sweep.hpp"

#include <algorithm>
#include <array>

#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/plans.hpp"
#include "app/runs.hpp"
#include "lib/analysis/gate/baseline.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/cache_folder.hpp"
#include "lib/io/formats/saved.hpp"
#include "lib/report/wording.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

std::optional<formats::CacheFolder> cache_for(const Settings& settings) {
  if (settings.no_cache || settings.repeat || settings.request.forces_anything() ||
      settings.pin == Switch::off) {
    return std::nullopt;
  }
  return cache_to_store_in(settings);
}

views::Document cache_note(const Report& report, const formats::CacheFolder& cache, bool stored) {
  const Trust trust(report);
  bool searched = false;
  bool has_provisional = false;
  for (const Result& result : report.results) {
    if (result.figures() == nullptr || result.figures()->source == Source::cache) continue;
    searched = true;
    has_provisional = has_provisional || !is_fit_to_cache(result, trust);
  }
  const std::filesystem::path folder = cache.file_of(report.devices.front()).parent_path();
  views::Document note;
  if (has_provisional) {
    note.add(
        views::Text{"Provisional figures, which have a doubt or had too little time, don't replace "
                    "cached ones.",
                    views::Tone::faint});
  }
  if (searched && stored) {
    note.add(views::Text{
        .text = "Cached in " + folder.string(), .tone = views::Tone::faint, .wraps = false});
  }
  return note;
}

Calibration cached_for(const DeviceReport& device, const std::optional<formats::CacheFolder>& cache,
                       bool refresh) {
  if (!cache) return {};
  spdlog::debug("the cache file is {}", cache->file_of(device).string());
  return refresh ? Calibration{} : cache->load(device).calibration;
}

Report report_to_repeat(const std::filesystem::path& file, const Settings& asked) {
  if (!asked.workload_origin.empty()) {
    throw UsageError("--repeat takes the workload from its report, and contradicts {}",
                     asked.workload_origin);
  }
  const std::vector<Report> reports = formats::load_reports(std::array{file});
  const Report* const alike = gate::usual_of_model(reports, unmeasured_report(asked));
  return alike == nullptr ? newest(reports) : *alike;
}

Report sweep_with_progress(std::span<const DevicePlan> plans, const PoolOptions& pool,
                           Verbosity verbosity) {
  ProgressBar bar(verbosity);
  return probes::measure(plans, pool,
                         [&](std::string_view activity, double done) { bar.show(activity, done); });
}

}  // namespace

std::optional<formats::CacheFolder> cache_to_store_in(const Settings& settings) {
  if (const auto folder = chosen_cache_folder(settings))
    return formats::CacheFolder(*folder, log_warning);
  log_warning("nothing will be cached, since HOME is not set; name a folder with --cache");
  return std::nullopt;
}

PoolOptions pool_options(const Settings& settings) {
  return {.pin = settings.pin,
          .spin = settings.spin,
          .scheduler = settings.scheduler,
          .stack_bytes = stack_bytes_from_environment()};
}

ExitCode deliver_report(const Outputs& outputs, const Report& report, const views::Document& note,
                        ExitCode code) {
  if (outputs.prints_format()) {
    for (const std::string& warning : grouped_warnings(report.results)) log_warning(warning);
  }
  code = outputs.deliver(views::ExportInput{{report}}, code, note);
  for (const std::string& failure : grouped_failures(report.results)) spdlog::error("{}", failure);
  return code;
}

ExitCode sweep_command(const Settings& asked) {
  const auto repeated =
      asked.repeat ? std::optional(report_to_repeat(*asked.repeat, asked)) : std::nullopt;
  const Settings settings = repeated ? repeating(*repeated, asked) : asked;
  if (settings.dry_run) return dry_run_command(settings);
  if (settings.topology_file) {
    throw UsageError(
        "--topology describes another machine, which can't be measured; add --dry-run");
  }
  std::vector<DevicePlan> plans = plans_for(settings);
  warn_if_no_gpu(plans, settings);
  const PoolOptions pool = pool_options(settings);
  const Outputs outputs(settings, views::Topic::reports, {formats::Replacement::Kind::report});

  const std::optional<formats::CacheFolder> cache = cache_for(settings);
  for (DevicePlan& planned : plans)
    planned.known = cached_for(describe_device(planned), cache, settings.refresh);
  if (repeated) probes::repeat_report(plans, *repeated, asked.request.budget);
  Report report = sweep_with_progress(plans, pool, settings.verbosity);
  sign_report(report, settings);

  bool stored = false;
  for (const DeviceReport& device : report.devices) {
    if (cache && cache->store(report, device)) stored = true;
  }
  const views::Document note =
      cache && settings.details ? cache_note(report, *cache, stored) : views::Document{};
  return deliver_report(outputs, report, note, exit_code_of(report));
}

}  // namespace cubeprobe::app
