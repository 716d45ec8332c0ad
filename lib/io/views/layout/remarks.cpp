#include "lib/io/views/layout/remarks.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/report/trust.hpp"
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

// A sentence for each way in which results were disturbed, with the most load that any saw.
std::vector<std::string> disturbances(std::span<const Result> results) {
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
  std::vector<std::string> sentences;
  for (const auto& [through, group] : disturbed) {
    sentences.push_back(
        fmt::format("({}) {}", some_of(group.names, most_names), load_text(through, group.most)));
  }
  return sentences;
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

List warnings_of(const Report& report, bool brief) {
  const std::span<const Result> results = report.results;
  const std::size_t most_names = brief ? 3 : SIZE_MAX;
  List list;
  const auto add = [&](std::span<const std::string> sentences, Tone tone, const char* label) {
    std::ranges::copy(list_of(sentences, tone, label).items, std::back_inserter(list.items));
  };
  if (brief) {
    std::vector<Result> withheld;
    std::ranges::copy_if(results, std::back_inserter(withheld),
                         [](const Result& each) { return each.has_cause(Cause::withheld); });
    add(grouped_skips(withheld, most_names), Tone::warning, "Skipped: ");
  }
  add(disturbances(results), Tone::warning, "Busy: ");
  add(shared_doubts(report), Tone::warning, "In doubt: ");
  // The lines above have said what a busy result's own warning says.
  std::vector<std::string> others = grouped_warnings(results, most_names);
  std::erase_if(others, [](const std::string& each) {
    return each.find(busy_warning_start) != std::string::npos;
  });
  add(others, Tone::warning, "Warning: ");
  if (!brief) add(grouped_skips(results), Tone::faint, "Skipped: ");
  return list;
}

std::string placement_sentence(const Report& report) {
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
