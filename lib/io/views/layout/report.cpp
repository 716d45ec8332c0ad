// One report: the answer first, then the findings, the charts and the warnings.
#include <algorithm>
#include <array>
#include <utility>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/layout/machine.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/io/views/layout/platform.hpp"
#include "lib/io/views/layout/remarks.hpp"
#include "lib/io/views/layout/result_charts.hpp"
#include "lib/io/views/layout/result_tables.hpp"
#include "lib/io/views/layout/roofline.hpp"
#include "lib/io/views/terminal/terminal.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/usual.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

void add_device(Document& document, const DeviceReport& device, const Report& report) {
  document.add(device_headline(device));
  const std::string placement = device.gpu ? "" : placement_sentence(report);
  document.add(Text{(device.gpu ? gpu_sentence(device) : platform_sentence(device)) +
                    (placement.empty() ? "" : " " + placement)});
}

std::vector<Result> results_on(const Report& report, const DeviceReport& device) {
  std::vector<Result> own;
  std::ranges::copy_if(report.results, std::back_inserter(own),
                       [&](const Result& each) { return each.id.device == device.id; });
  return own;
}

// The first rate of memory, and how many workers it takes, in a sentence or two.
std::string answer_sentence(const Report& report) {
  const std::vector<const Result*> main = main_results(report, 0);
  if (main.empty() || main.front()->description.kind != ResultKind::memory_sweep) return {};
  const Result& result = *main.front();
  const Figures& figures = *result.figures();
  std::string text = fmt::format(
      "{} {} for {} on {}.",
      result.exceeds_cache ? "Memory sustains" : "Arrays that may fit in cache give",
      format_rate(figures.value(), result.unit), result.description.title,
      result.id.is_of_cpu() ? counted(figures.fastest.workers, "worker") : result.id.device);
  if (figures.saturation_reached()) {
    text += fmt::format(" It takes {} to saturate it.",
                        counted(figures.saturating().workers, "worker"));
  } else if (figures.shapes().size() > 1) {
    text += " The rate was still rising.";
  }
  if (const Doubts doubts = Trust(report).doubts_of(result); !doubts.empty())
    text += fmt::format(" But {}, so the hardware may do better.", doubts_phrase(doubts));
  return text;
}

void add_usual_read(Document& document, const Report& report) {
  if (const auto read = read_beside_usual(report)) document.add(Text{read->sentence()});
}

// Each device's tables, and then the user's own results.
void add_all_tables(Document& document, const Report& report) {
  for (const DeviceReport& device : report.devices) {
    const std::vector<Result> own = results_on(report, device);
    document.start();
    if (&device != report.devices.data() && !own.empty()) add_device(document, device, report);
    add_result_tables(document, own);
  }
  std::vector<Result> users;
  std::ranges::copy_if(report.results, std::back_inserter(users),
                       [](const Result& each) { return each.id.is_users(); });
  document.add(results_table(users, RowLabel::id, {ResultField::value}));
}

// Only the first `explained` findings have more than their message.
void add_findings(Document& document, const Report& report, std::span<const Finding> findings,
                  std::size_t explained = SIZE_MAX) {
  List list;
  for (const Finding& finding : findings) {
    list.items.push_back(finding_text(finding));
    if (list.items.size() > explained) list.items.back().more.clear();
  }
  document.start();
  document.add(list);
  document.add(failures_of(report.results));
}

void add_worker_charts(Document& document, const Report& report, Room room) {
  document.start({"Rate against workers",
                  "A ring marks the knee: the fewest workers within 5% of the best rate. Where "
                  "there is none, the cores ran out before the memory did."});
  for (Chart& chart : worker_charts(report.results)) {
    // A single point is worth a bar, but not a plot.
    std::erase_if(chart.curves, [&](const Curve& curve) {
      return room == Room::page && std::ranges::count_if(curve.marks, &Mark::is_on_curve) < 2;
    });
    // Up to six curves get a plot each. More plots would bury the rest of the page.
    chart.curves_per_plot = chart.curves.size() <= 6 ? 1 : 4;
    if (!chart.curves.empty()) document.add(chart);
  }
}

void add_series_charts(Document& document, const Report& report) {
  Section by_size{"Through the caches",
                  "Each vertical line is the size of a level of cache, over all the workers. Hot "
                  "data is used again and again, and cold data once."};
  Section by_time{"During the soak"};
  Section others{"Other curves"};
  for (const Chart& chart : series_charts(report.results, report)) {
    Section& if_not_by_size = chart.x.spacing == Spacing::duration ? by_time : others;
    (chart.x.spacing == Spacing::sizes ? by_size : if_not_by_size).blocks.emplace_back(chart);
  }
  if (is_soak(report)) by_time.blocks.emplace_back(Text{counts_sentence(report.devices.front())});
  for (const Section& section : {by_size, by_time, others}) document.start(section);
}

void add_matrices(Document& document, const Report& report) {
  document.start(
      {"From place to place", "A stronger colour is a larger figure. A blank was not measured."});
  for (const Result& result : report.results) {
    if (const Figures* const figures = result.figures();
        figures != nullptr && figures->charts.matrix)
      document.add(MatrixChart{result.name(), *figures->charts.matrix});
  }
}

void add_every_result(Document& document, const Report& report, Room room) {
  using enum ResultField;
  document.start({"Every result",
                  "The value is sustained: total work over total time. The spread is that of the "
                  "samples within this run; runs differ by more."});
  Table table =
      results_table(report.results, RowLabel::id,
                    {value, spread, workers, of_bus, clock, per_cycle, variant, footprint});
  if (room != Room::page) {
    table.title = "Values, workers and variants";
    table.folded = true;
  }
  document.add(table);
  if (room != Room::page) return;
  document.add(Text{fmt::format("Measured by cubeprobe {}, method {}, in {}.", report.version,
                                report.method, format_time(report.duration())),
                    Tone::faint});
}

std::string timing(const Report& report) {
  if (report.duration() == Seconds{}) return {};
  if (is_soak(report)) return fmt::format("Soaked for {}.", format_age(report.duration()));
  const auto cached = std::ranges::count_if(report.results, [](const Result& result) {
    return result.figures() != nullptr && result.figures()->source == Source::cache;
  });
  std::string text = fmt::format("Took {}: {} to set up, {} to search, {} to measure.",
                                 format_time(report.duration()), format_time(report.setup_time),
                                 format_time(report.search_time), format_time(report.measure_time));
  if (cached > 0) {
    text += fmt::format(" {} from the cache, measured afresh; --refresh searches again.",
                        counted(static_cast<std::uint64_t>(cached), "configuration"));
  }
  return text;
}

bool fits_a_screen(const Document& document) {
  return std::cmp_less_equal(std::ranges::count(terminal_text(document), '\n'), screen_lines);
}

// The first table of rates against workers, and then the other main results. Returns their number.
std::size_t add_main_figures(Document& document, const Report& report) {
  constexpr std::size_t most_rows = 10;
  std::span<const Result> first = table_groups(report.results).front();
  const bool leads = first.front().description.kind == ResultKind::memory_sweep &&
                     measured_twins(first.front(), report).size() == 1;
  first = first.first(leads ? std::min(first.size(), most_rows) : 0);
  const std::vector<const Result*> others = main_results(report, first.size());
  document.add(group_table(first));
  document.add(headline_table(others, report));
  return first.size() + others.size();
}

// The main figures, each finding's message and each failure always show. To fit, it gives up all
// warnings but one, then the explanations of the findings, and then that warning.
Document one_screen(const Report& report) {
  const HealthSummary health = health_of(report);
  const std::vector<Text> warnings = warnings_of(report, true).items;
  Document head;
  add_devices(head, report, Room::screen);
  head.add(health_banner(health));
  add_usual_read(head, report);
  const std::size_t shown = add_main_figures(head, report);
  std::size_t explained = health.findings.size();
  std::size_t kept = std::min(warnings.size(), screen_lines);
  while (true) {
    Document document = head;
    add_findings(document, report, health.findings, explained);
    document.start();
    document.add(List{{warnings.begin(), warnings.begin() + static_cast<std::ptrdiff_t>(kept)}});
    document.start();
    const std::size_t left_out = warnings.size() - kept;
    document.add(Text{
        fmt::format("Took {}. This shows {} of {}{}. --details prints all, with the curves and "
                    "matrices, and --output FILE.html draws them.",
                    format_time(report.duration()), shown, counted(report.results.size(), "result"),
                    left_out == 0 ? "" : ", and leaves out " + counted(left_out, "warning")),
        Tone::faint});
    if (kept + explained == 0 || fits_a_screen(document)) return document;
    if (kept > 1 || explained == 0) {
      --kept;
    } else {
      --explained;
    }
  }
}

}  // namespace

Banner health_banner(const HealthSummary& health) {
  const bool has_warning =
      std::ranges::count(health.findings, Severity::warning, &Finding::severity) > 0;
  const Tone without_fault = has_warning || !health.conclusive ? Tone::warning : Tone::good;
  return {health.sentence, "", health::has_fault(health.findings) ? Tone::bad : without_fault};
}

Text finding_text(const Finding& finding) {
  constexpr std::array tones{Tone::plain, Tone::warning, Tone::bad};
  return {finding.message,
          tones.at(static_cast<std::size_t>(finding.severity)),
          fmt::format("{:<9}", std::string(name_of(finding.severity)) + ":"),
          {finding.evidence, "Cost: " + finding.cost, "To do: " + finding.advice},
          finding.id};
}

Masthead masthead_of(const Report& report) {
  Masthead masthead{report.host, report.created_at};
  for (const auto& [key, value] : report.labels)
    masthead.labels.push_back(fmt::format("{}={}", key, value));
  return masthead;
}

// A page describes every device here. Text does that above each one's tables, and a screen has only
// a line for each model.
void add_devices(Document& document, const Report& report, Room room) {
  std::map<std::string, std::vector<std::string>> ids_by_model;
  for (const DeviceReport& device : report.devices) {
    if (&device == report.devices.data() || room == Room::page)
      add_device(document, device, report);
    if (&device != report.devices.data() && room == Room::screen)
      ids_by_model[device.name].push_back(device.id);
  }
  for (const auto& [model, ids] : ids_by_model)
    document.add(Text{fmt::format("{}: {}", some_of(ids, 3), model), Tone::strong});
}

void add_overview(Document& document, const Report& report, Room room) {
  const HealthSummary health = health_of(report);
  document.add(health_banner(health));
  add_usual_read(document, report);
  if (room == Room::page) {
    document.add(Text{answer_sentence(report), Tone::strong});
    document.add(headline_table(main_results(report, 0), report));
  } else {
    add_all_tables(document, report);
  }
  add_findings(document, report, health.findings);
}

void add_details(Document& document, const Report& report, Room room) {
  add_worker_charts(document, report, room);
  add_series_charts(document, report);
  add_rooflines(document, report);
  add_matrices(document, report);
  if (room == Room::page) add_machine_panels(document, report);
  document.start({"Warnings"});
  document.add(warnings_of(report));
  add_every_result(document, report, room);
  if (room == Room::page) return;
  document.start();
  for (const std::string& line : legend_of(report.results)) document.add(Text{line, Tone::faint});
  document.add(Text{timing(report), Tone::faint});
}

Document report_document(const Report& report, Room room) {
  Document whole;
  add_devices(whole, report, Room::text);
  add_overview(whole, report, Room::text);
  add_details(whole, report, Room::text);
  return room != Room::screen || report.results.empty() || fits_a_screen(whole)
             ? whole
             : one_screen(report);
}

}  // namespace cubeprobe::views
