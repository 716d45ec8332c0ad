#include "lib/io/formats/cache.hpp"

#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/lookup.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/cache_folder.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/io/views/terminal/machine.hpp"
#include "lib/io/views/terminal/report.hpp"
#include "lib/report/wording.hpp"
#include "probes/engine/probe.hpp"

namespace cubeprobe::app {
namespace {

// The cache file's JSON, with this process's CPU ids added to each chosen configuration.
Json calibration_to_json(const Calibration& calibration, const DeviceReport& device) {
  Json json = formats::empty_cache_document(device.id, device.name, device.fingerprint);
  for (const auto& [id, entry] : calibration) {
    Json& shown = json["entries"][id.text()] = formats::entry_to_json(entry);
    shown["fastest"]["cpus"] = entry.fastest.cpus(device.machine);
    shown["saturating"]["cpus"] = entry.saturating.cpus(device.machine);
    if (entry.plain_loop) shown["plain_loop"]["cpus"] = entry.plain_loop->cpus(device.machine);
  }
  return json;
}

std::string day_of(const CacheEntry& entry) {
  return entry.measured_at.substr(0, entry.measured_at.find('T'));
}

// Sorts by probe, in the order that a sweep runs them, and then by day.
std::vector<std::pair<ResultId, CacheEntry>> by_probe_and_day(const Calibration& calibration) {
  std::vector<std::pair<ResultId, CacheEntry>> entries(calibration.begin(), calibration.end());
  std::ranges::stable_sort(entries, {}, [](const auto& each) {
    const auto probe =
        std::ranges::find(probes::all_probes(), each.first.probe, &probes::Probe::name);
    return std::pair(probe - probes::all_probes().begin(), day_of(each.second));
  });
  return entries;
}

std::string render_entries(const Calibration& calibration, const DeviceReport& device,
                           const views::Style& style) {
  if (calibration.empty()) {
    return device.gpu
               ? fmt::format("Nothing is cached for it; run `cubeprobe sweep --device {}`.\n",
                             device.id)
               : "Nothing is cached for these CPUs; run `cubeprobe sweep`.\n";
  }
  std::vector<Result> results;
  for (const auto& [id, entry] : by_probe_and_day(calibration)) {
    const auto point = [&](const CachedPoint& cached) {
      return Point{cached.cpus(device.machine), cached.variant, cached.value, cached.workers};
    };
    const Figures figures{.fastest = point(entry.fastest),
                          .scaling = Scaling{std::vector<Point>(entry.shapes.size()),
                                             point(entry.saturating), entry.saturation_reached}};
    const Description place{.group = fmt::format("{}, measured {}", id.probe, day_of(entry)),
                            .row = "  " + id.name};
    Result& result = results.emplace_back(
        Result{.id = id, .unit = entry.unit, .description = place, .outcome = figures});
    if (!trusted(entry, device.conditions)) {
      result.warnings.emplace_back(
          entry.provisional ? "Provisional: the next sweep searches again."
                            : "Found under another governor or power source: the next sweep "
                              "searches again.");
    }
    if (!entry.circumstances.exceeds_cache && entry.footprint_bytes > 0 &&
        (entry.shapes.size() > 1 || entry.plain_loop)) {
      result.warnings.emplace_back("The arrays were too small to show memory's ceiling.");
    }
  }
  using enum views::ResultField;
  return views::render_table(views::results_table(results, views::RowLabel::described,
                                                  {value, workers, cpus, variant, saturates}),
                             style) +
         views::render_doubts(results, style);
}

}  // namespace

ExitCode cache_show_command(const Settings& settings) {
  const formats::CacheFolder cache(required_cache_folder(settings), log_warning);
  const Lookup lookup(settings);
  const DeviceReport& device = lookup.device();
  const Calibration& calibration = lookup.calibration();
  if (settings.json) {
    print(dump_json(calibration_to_json(calibration, device)));
    return ExitCode::ok;
  }
  const views::Style style = output_style();
  std::string text = views::device_headline(device, style) + "\n" +
                     render_entries(calibration, device, style) + "\n";
  if (!calibration.empty()) text += fmt::format("File: {}\n", cache.file_of(device).string());
  std::vector<std::filesystem::path> others = cache.files();
  std::erase(others, cache.file_of(device));
  if (!others.empty()) {
    text += fmt::format("The folder has {} for other devices or choices of CPUs.\n",
                        counted(others.size(), "file"));
  }
  print(text);
  return ExitCode::ok;
}

ExitCode cache_path_command(const Settings& settings) {
  const std::string path = required_cache_folder(settings).string();
  print(settings.json ? dump_json({{"path", path}}) : path + "\n");
  return ExitCode::ok;
}

ExitCode cache_clear_command(const Settings& settings) {
  const std::filesystem::path folder = required_cache_folder(settings);
  const std::size_t removed = formats::CacheFolder(folder, log_warning).clear();
  print(settings.json
            ? dump_json({{"removed", removed}})
            : fmt::format("Removed {} from {}\n", counted(removed, "file"), folder.string()));
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
