#include "lib/io/formats/cache.hpp"

#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/lookup.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/cache_folder.hpp"
#include "lib/io/views/layout/calibration.hpp"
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

// Sorts by probe, in the order that a sweep runs them, and then by day.
std::vector<std::pair<ResultId, CacheEntry>> by_probe_and_day(const Calibration& calibration) {
  std::vector<std::pair<ResultId, CacheEntry>> entries(calibration.begin(), calibration.end());
  std::ranges::stable_sort(entries, {}, [](const auto& each) {
    const auto probe =
        std::ranges::find(probes::all_probes(), each.first.probe, &probes::Probe::name);
    return std::pair(probe - probes::all_probes().begin(), each.second.measured_at.substr(0, 10));
  });
  return entries;
}

}  // namespace

ExitCode cache_show_command(const Settings& settings) {
  const formats::CacheFolder cache(required_cache_folder(settings), log_warning);
  const Lookup lookup(settings);
  const DeviceReport& device = lookup.device();
  const Calibration& calibration = lookup.calibration();
  if (settings.json) {
    Json json = calibration_to_json(calibration, device);
    for (const auto& [name, program] : lookup.programs())
      json["programs"][name] = formats::program_to_json(program);
    print(dump_json(json));
    return ExitCode::ok;
  }
  std::vector<std::filesystem::path> others = cache.files();
  std::erase(others, cache.file_of(device));
  show(views::cache_document(device, by_probe_and_day(calibration), lookup.programs(),
                             cache.file_of(device), others.size()));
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
