#include "lib/io/views/layout/remarks.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/report/advice.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/usual.hpp"
#include "lib/report/wording.hpp"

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

// The results that were disturbed in each way, with the most load that any of them saw.
std::map<Interference, DisturbedResults> disturbances(std::span<const Result> results) {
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
  return disturbed;
}

// A busy result's own warning says less than its load does.
std::vector<std::string> warnings_but_of_load(std::span<const Result> results,
                                              std::size_t most_names) {
  std::vector<std::string> warnings = grouped_warnings(results, most_names);
  std::erase_if(warnings, [](const std::string& each) {
    return each.find(busy_warning_start) != std::string::npos;
  });
  return warnings;
}

void add_remarks(List& list, std::span<const std::string> sentences, Tone tone, const char* label) {
  std::ranges::copy(list_of(sentences, tone, label).items, std::back_inserter(list.items));
}

// A sentence that names the results whose only doubts are those that Trust spread to them, if any.
std::vector<std::string> shared_doubts(const Report& report) {
  const Trust trust(report);
  std::vector<std::string> names;
  Doubts doubts;
  for (const Result& result : report.results) {
    if (trust.doubts_of(result).empty() || !result.figures()->doubts.empty()) continue;
    names.push_back(result.name());
    doubts.add(trust.doubts_of(result));
  }
  if (names.empty()) return {};
  return {fmt::format("({}) For much of this run, {}.", some_of(names, 6), doubts_phrase(doubts))};
}

// A witness is too brief a measurement for more than one digit.
std::string placement_text(const HostPlacement& placement) {
  if (placement.shares_cores) return "threads of the same cores";
  return fmt::format("about {:g} ns apart", round_to_digits(placement.latency.count() * 1e9, 1));
}

}  // namespace

List failures_of(std::span<const Result> results) {
  return list_of(grouped_failures(results), Tone::bad, "Failed: ");
}

List warnings_of(const Report& report) {
  List list;
  for (const auto& [through, group] : disturbances(report.results)) {
    list.items.push_back(
        {fmt::format("({}) {}", some_of(group.names, 6), load_text(through, group.most)),
         Tone::warning, "Busy: "});
  }
  add_remarks(list, shared_doubts(report), Tone::warning, "In doubt: ");
  add_remarks(list, warnings_but_of_load(report.results, SIZE_MAX), Tone::warning, "Warning: ");
  add_remarks(list, grouped_skips(report.results), Tone::faint, "Skipped: ");
  return list;
}

Text doubts_summary(const Report& report) {
  const Trust trust(report);
  std::vector<std::string> names;
  std::size_t measured = 0;
  for (const Result& result : report.results) {
    if (result.figures() != nullptr) ++measured;
    if (!trust.doubts_of(result).empty()) names.push_back(result.name());
  }
  if (names.empty()) return {};
  std::string text = capitalized(doubts_phrase(doubts_in(report))) + ".";
  if (names.size() < measured) text = fmt::format("({}) {}", some_of(names, 3), text);
  if (const auto disturbed = disturbances(report.results); !disturbed.empty()) {
    const auto& [through, group] = *std::ranges::max_element(
        disturbed, {}, [](const auto& each) { return each.second.names.size(); });
    text += " " + load_text(through, group.most);
  }
  return {text, Tone::warning, "In doubt: "};
}

List brief_warnings_of(const Report& report) {
  constexpr std::size_t most_names = 3;
  std::vector<Result> results = report.results;
  std::erase_if(results, [](const Result& each) { return each.has_cause(Cause::not_applicable); });
  for (Result& result : results) {
    const Figures* const figures = result.figures();
    if (figures == nullptr || figures->doubts.empty()) continue;
    // A doubt makes a rate too low. Whatever makes one too high must still be said.
    const bool may_be_too_high =
        figures->above_bus ||
        (result.description.kind == ResultKind::memory_sweep && !result.exceeds_cache);
    if (!may_be_too_high) result.warnings.clear();
  }
  List list;
  add_remarks(list, grouped_skips(results, most_names), Tone::warning, "Skipped: ");
  add_remarks(list, warnings_but_of_load(results, most_names), Tone::warning, "Warning: ");
  return list;
}

std::string usual_sentence(const Report& report, std::span<const Finding> findings) {
  const auto read = read_beside_usual(report);
  if (!read || std::ranges::count(findings, read->sentence(), &Finding::evidence) > 0) return {};
  if (read->is_in_doubt) return read->usual.sentence();
  const bool is_fast = read->rate > read->usual.high;
  const char* const if_not_fast = read->rate < read->usual.low ? "slower than" : "as fast as";
  return fmt::format("Memory is {} usual. {}", is_fast ? "faster than" : if_not_fast,
                     read->sentence());
}

std::string threads_sentence(const Report& report) {
  const DeviceReport* const cpu = find_device(report, "cpu");
  const auto swept = std::ranges::find_if(report.results, [](const Result& each) {
    return each.id.is_of_cpu() && each.description.subject == Subject::memory_read &&
           each.exceeds_cache && each.figures() != nullptr;
  });
  if (cpu == nullptr || swept == report.results.end() || report.config.contains("workers") ||
      cpu->machine.topology.cpus.empty())
    return {};
  const CacheEntry entry = configurations_of(report, *cpu).at(swept->id);
  const std::size_t threads = for_ordinary_program(entry, cpu->machine).workers;
  const bool exceeds_knee = entry.saturation_reached && threads > entry.saturating.workers;
  return fmt::format(
      "Use {} for a memory-bound program{}.", counted(threads, "thread"),
      exceeds_knee && !may_be_spread(entry, cpu->machine)
          ? fmt::format(": untuned code needs more than {}", entry.saturating.workers)
          : "");
}

std::string placement_sentence(const Report& report, bool brief) {
  const std::vector<HostPlacement> placements = placements_in(report);
  if (placements.empty()) return {};
  bool moved = false;
  std::vector<std::string> elsewhere;
  for (const Result& result : report.results) {
    const Figures* const figures = result.figures();
    if (figures == nullptr || !figures->host_placement) continue;
    moved = moved || !figures->in_other_placements.empty();
    if (!are_alike(*figures->host_placement, placements.front()))
      elsewhere.push_back(result.name());
  }
  if (brief) {
    return elsewhere.empty()
               ? ""
               : fmt::format("Its host moved the vCPUs for {}, which can change a rate.",
                             some_of(elsewhere, 3));
  }
  const std::string usual = placement_text(placements.front());
  if (placements.size() > 1) {
    return fmt::format("The host moved the vCPUs. They were {}, but {} for {}.", usual,
                       placements.size() == 2 ? placement_text(placements.back()) : "elsewhere",
                       some_of(elsewhere, 3));
  }
  return moved ? fmt::format("The host moved the vCPUs; the figures are from when they were {}.",
                             usual)
               : fmt::format("The vCPUs were {}.", usual);
}

std::vector<std::string> legend_of(std::span<const Result> results) {
  std::vector<std::string> lines;
  const auto add = [&](const std::string& line) {
    if (!line.empty() && std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  for (const Result& result : results) {
    const Figures* const figures = result.figures();
    if (figures == nullptr) continue;
    add(result.description.legend);
    if (figures->cores) add("The clock is measured under that load. \"per cycle\" is of one core.");
    if (result.description.kind == ResultKind::memory_sweep && figures->plain_loop() != nullptr)
      add("Plain loop: one stream, ordinary stores, no prefetch. `run` uses its workers.");
    if (result.description.kind == ResultKind::memory_sweep && !figures->saturation_reached() &&
        figures->shapes().size() > 1)
      add(R"("not yet": the rate had not levelled off at the most workers tried.)");
  }
  return lines;
}

}  // namespace cubeprobe::views
