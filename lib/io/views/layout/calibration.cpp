#include "lib/io/views/layout/calibration.hpp"

#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/migration.hpp"
#include "lib/io/views/layout/machine.hpp"
#include "lib/io/views/layout/remarks.hpp"
#include "lib/io/views/layout/result_tables.hpp"
#include "lib/machine/placement.hpp"

namespace cubeprobe::views {
namespace {

// The entry as a result, under a caption that gives its probe and its day.
Result cached_result(const ResultId& id, const CacheEntry& entry, const DeviceReport& device) {
  const auto point = [&](const CachedPoint& cached) {
    return Point{cached.cpus(device.machine), cached.variant, cached.value, cached.workers};
  };
  Result result{
      .id = id,
      .unit = entry.unit,
      .description = {.group = fmt::format("{}, measured {:.10}", id.probe, entry.measured_at),
                      .row = "  " + id.name},
      .outcome = Figures{.fastest = point(entry.fastest),
                         .scaling = Scaling{std::vector<Point>(entry.shapes.size()),
                                            point(entry.saturating), entry.saturation_reached}}};
  if (!trusted(entry, device.conditions)) {
    result.warnings.push_back(fmt::format(
        "{}: the next sweep searches again.",
        entry.provisional ? "Provisional" : "Found under another governor or power source"));
  }
  if (!entry.circumstances.exceeds_cache &&
      formats::description_from_id(id).kind == ResultKind::memory_sweep) {
    result.warnings.emplace_back("The arrays were too small to show memory's ceiling.");
  }
  return result;
}

}  // namespace

Document dry_run_document(const DryRun& run) {
  Table table{{{"result"}, {"arrays", Role::number}, {"footprint", Role::number}}};
  for (std::size_t at = 0; const Result& result : run.results) {
    table.rows.push_back(
        {result.id.text(), std::to_string(run.arrays[at++]), format_size(result.footprint_bytes)});
  }
  Document document;
  document.add(device_headline(run.device));
  document.add(table);
  for (const std::size_t workers : run.worker_counts) {
    document.add(Text{.text = format_number_list(cpu_ids(first_cpus(run.device.machine, workers))),
                      .label = fmt::format("{:>11}: CPUs ", counted(workers, "worker"))});
  }
  document.start();
  document.add(failures_of(run.results));
  document.add(warnings_of({.results = run.results}));
  document.start();
  const std::string time = format_time(run.time);
  document.add(Text{fmt::format(
      "Nothing was measured. A sweep would fill {}, and search and measure for {}.",
      format_size(run.footprint),
      run.may_overrun
          ? time + " or longer, since every result gets one round"
          : "at most " + time + ". That is an upper bound, which doesn't include filling memory")});
  if (run.may_grow)
    document.add(
        Text{"It uses more memory if it finds that the caches are larger than they seem."});
  return document;
}

Document cache_document(const DeviceReport& device,
                        std::span<const std::pair<ResultId, CacheEntry>> entries,
                        const TunedPrograms& programs, const std::filesystem::path& file,
                        std::size_t other_files) {
  std::vector<Result> results;
  for (const auto& [id, entry] : entries) results.push_back(cached_result(id, entry, device));
  Document document;
  document.add(device_headline(device));
  document.start();
  const bool is_empty = results.empty() && programs.empty();
  if (is_empty) {
    document.add(Text{
        device.gpu
            ? fmt::format("Nothing is cached for it; run `cubeprobe sweep --device {}`.", device.id)
            : "Nothing is cached for these CPUs; run `cubeprobe sweep`."});
  }
  Table tuned{{{"program"}, {"setting"}, {"gain", Role::number}, {"tuned", Role::note, true}}};
  for (const auto& [name, program] : programs) {
    tuned.rows.push_back({name, setting_text(program.setting), format_percent(program.gain),
                          program.tuned_at.substr(0, 10)});
  }
  document.add(tuned);
  using enum ResultField;
  document.add(
      results_table(results, RowLabel::described, {value, workers, cpus, variant, saturates}));
  document.add(warnings_of({.results = results}));
  document.start();
  if (!is_empty) document.add(Text{.text = file.string(), .label = "File: ", .wraps = false});
  if (other_files > 0) {
    document.add(Text{fmt::format("The folder has {} for other devices or choices of CPUs.",
                                  counted(other_files, "file"))});
  }
  return document;
}

}  // namespace cubeprobe::views
