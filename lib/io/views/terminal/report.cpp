#include "lib/io/views/terminal/report.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/model/platform.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/io/views/terminal/charts.hpp"
#include "lib/io/views/terminal/findings.hpp"
#include "lib/io/views/terminal/machine.hpp"

namespace cubeprobe::views {
namespace {

struct DisturbedResults {
  std::vector<std::string> names;
  Load most;
};

std::string load_text(Interference through, const Load& load) {
  switch (through) {
    case Interference::memory:
      return fmt::format("Up to {:.1f} CPUs of other work shared the memory.", load.other_cpus);
    case Interference::cores:
      return fmt::format("Up to {:.1f} CPUs of other work ran on the workers' cores.",
                         load.on_worker_cores);
    case Interference::hypervisor:
      return fmt::format("The hypervisor took up to {} of the workers' CPUs.",
                         format_percent(load.stolen_share));
    case Interference::preemption:
      break;
  }
  return fmt::format("The workers were off their CPUs for up to {} of the time.",
                     format_percent(load.preempted_share));
}

// A paragraph for each way in which results were disturbed, with the most load that any saw.
std::string render_load(std::span<const Result> results, const Style& style) {
  constexpr std::size_t most_names = 6;
  std::map<Interference, DisturbedResults> disturbed;
  for (const Result& result : results) {
    const std::optional<Load> load = result.figures() ? result.figures()->load : std::nullopt;
    if (!load || !load->through) continue;
    DisturbedResults& group = disturbed[*load->through];
    group.names.push_back(result.name());
    for (const auto amount :
         {&Load::other_cpus, &Load::on_worker_cores, &Load::stolen_share, &Load::preempted_share}) {
      group.most.*amount = std::max(group.most.*amount, (*load).*amount);
    }
  }
  std::string text;
  for (const auto& [through, group] : disturbed) {
    text += style.paint(Ink::warning,
                        paragraph("Busy: ", fmt::format("({}) {}", some_of(group.names, most_names),
                                                        load_text(through, group.most))));
  }
  return text;
}

std::string legend(std::span<const Result> results) {
  std::vector<std::string> lines;
  const auto add = [&](const std::string& line) {
    if (!line.empty() && std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  for (const Result& result : results) {
    if (!result.figures()) continue;
    add(result.description.legend);
    if (result.figures()->cores)
      add("The clock is measured under that load. \"per cycle\" is of one core.");
    if (result.figures()->plain_loop())
      add("Plain loop: one stream, ordinary stores, no prefetch. `run` uses its workers.");
    if (result.description.kind == ResultKind::memory_sweep &&
        !result.figures()->saturation_reached() && result.figures()->shapes().size() > 1)
      add(R"("not yet": the rate had not levelled off at the most workers tried.)");
  }
  std::string text;
  for (const std::string& line : lines) text += paragraph("", line);
  return text;
}

// The lists of CPUs that the table had to cut short.
std::string long_cpu_lists(std::span<const Result> group) {
  std::map<std::size_t, std::string> lists;
  for (const Result& result : group) {
    if (!result.figures()) continue;
    const std::string cpus = format_number_list(result.figures()->fastest.cpus);
    if (cpus.size() > longest_cpu_list) lists[result.figures()->fastest.workers] = cpus;
  }
  std::string text;
  for (const auto& [workers, cpus] : lists)
    text += paragraph(fmt::format("{} workers: CPUs ", workers), cpus);
  return text;
}

// The memory sweeps come first, since they are what most users want.
std::string render_results(std::span<const Result> results, const Report& report,
                           const Style& style) {
  const auto spaced = [&](const Table& table) {
    return table.rows.empty() ? "" : "\n" + render_table(table, style);
  };
  std::string sweeps;
  std::string rest;
  for (const std::span<const Result> group : table_groups(results)) {
    const Table table = group_table(group);
    if (group.front().description.kind == ResultKind::memory_sweep) {
      sweeps += spaced(table) + long_cpu_lists(group);
    } else {
      rest += spaced(table);
    }
    rest += render_charts(series_charts(group, report), style);
    for (const Result& result : group) {
      if (!result.figures()) continue;
      const Charts& charts = result.figures()->charts;
      if (charts.matrix) rest += render_matrix(result.description.title, *charts.matrix, style);
      rest += spaced(cache_size_table(charts.cache_sizes));
    }
  }
  return sweeps + render_charts(worker_charts(results), style) +
         spaced(bus_table(results, [](double share) { return bar(share, 24); })) + rest;
}

std::string timing(const Report& report) {
  if (is_soak(report)) return fmt::format("Soaked for {}.\n", format_age(report.duration()));
  const auto cached = std::ranges::count_if(report.results, [](const Result& result) {
    return result.figures() && result.figures()->source == Source::cache;
  });
  std::string text = fmt::format("Took {}: {} to set up, {} to search, {} to measure.",
                                 format_time(report.duration()), format_time(report.setup_time),
                                 format_time(report.search_time), format_time(report.measure_time));
  if (cached > 0) {
    text += fmt::format(" {} from the cache, measured afresh; --refresh searches again.",
                        counted(static_cast<std::uint64_t>(cached), "configuration"));
  }
  return paragraph("", text);
}

}  // namespace

std::string report_heading(const DeviceReport& device, const Style& style) {
  const std::string platform = device.gpu ? gpu_sentence(device) : platform_sentence(device);
  return device_headline(device, style) + (platform.empty() ? "" : paragraph("", platform));
}

std::vector<std::string> doubt_paragraphs(std::span<const Result> results, const Style& style,
                                          bool brief) {
  std::vector<std::string> paragraphs;
  for (const std::string& reason : grouped_failures(results))
    paragraphs.push_back(style.paint(Ink::failure, paragraph("Failed: ", reason)));
  // A result that was asked for and left out matters more than one that the machine can't have.
  std::vector<Result> left_out;
  std::ranges::copy_if(results, std::back_inserter(left_out),
                       [](const Result& each) { return each.has_cause(Cause::withheld); });
  for (const std::string& reason : brief ? grouped_skips(left_out, 3) : std::vector<std::string>{})
    paragraphs.push_back(style.paint(Ink::warning, paragraph("Skipped: ", reason)));
  if (const std::string load = render_load(results, style); !load.empty())
    paragraphs.push_back(load);
  for (const std::string& warning : grouped_warnings(results, brief ? 3 : SIZE_MAX))
    paragraphs.push_back(style.paint(Ink::warning, paragraph("Warning: ", warning)));
  if (brief) return paragraphs;
  for (const std::string& reason : grouped_skips(results))
    paragraphs.push_back(style.paint(Ink::faint, paragraph("Skipped: ", reason)));
  return paragraphs;
}

std::string render_doubts(std::span<const Result> results, const Style& style) {
  const std::string text = joined(doubt_paragraphs(results, style, false), "");
  return text.empty() ? "" : "\n" + text;
}

std::string render_report(const Report& report, const Style& style) {
  const health::Findings findings = health::findings_of(report);
  std::string text;
  for (const DeviceReport& device : report.devices) {
    std::vector<Result> own;
    std::ranges::copy_if(report.results, std::back_inserter(own),
                         [&](const Result& each) { return each.id.device == device.id; });
    if (own.empty()) continue;
    text += text.empty() ? report_heading(device, style) + health_line(findings, style)
                         : "\n" + report_heading(device, style);
    text += render_results(own, report, style);
    if (is_soak(report) && !device.gpu) text += "\n" + paragraph("", counts_sentence(device));
  }
  std::vector<Result> users;
  std::ranges::copy_if(report.results, std::back_inserter(users),
                       [](const Result& each) { return each.id.is_users(); });
  if (!users.empty()) {
    text += "\n" + render_table(results_table(users, RowLabel::id, {ResultField::value}), style);
  }
  if (!findings.empty()) text += "\n";
  for (const Finding& finding : findings) text += render_finding(finding, style);
  return text + render_doubts(report.results, style) + "\n" +
         style.paint(Ink::faint, legend(report.results) + timing(report));
}

}  // namespace cubeprobe::views
