#include "lib/io/views/layout/tuning.hpp"

#include <algorithm>

#include "lib/base/text.hpp"

namespace cubeprobe::views {
namespace {

Banner tuning_banner(const Tuning& tuning) {
  const bool is_plain = tuning.reference.advice.plain;
  const std::string reference = is_plain ? "" : setting_text(tuning.reference.setting);
  switch (tuning.outcome) {
    case Tuning::Outcome::gain:
      return {
          fmt::format("{} is {} faster with {}{}.", tuning.name, format_percent(tuning.gain),
                      setting_text(tuning.best.setting), is_plain ? "" : " than with " + reference),
          "", Tone::good};
    case Tuning::Outcome::no_gain:
      return {is_plain ? fmt::format("The defaults are already best for {}.", tuning.name)
                       : fmt::format("{} fails when started plainly, and is best with {}.",
                                     tuning.name, reference),
              "", Tone::good};
    case Tuning::Outcome::unproved:
      return {fmt::format("No setting was proved faster for {}. Its runs were too erratic to rule "
                          "out a gain; try a larger --budget, or a quieter machine.",
                          tuning.name),
              "", Tone::warning};
    case Tuning::Outcome::out_of_time:
      break;
  }
  return {fmt::format("No setting was proved faster for {}. The budget ended the search early; "
                      "give it --budget {:.0f}s or more.",
                      tuning.name, std::max(tuning.useful_budget, 2 * tuning.time).count() + 0.5),
          "", Tone::warning};
}

// The reference, and the fastest setting at each count of threads.
Table curve_table(const Tuning& tuning) {
  const auto speed = [&](const TriedSetting& tried) {
    return tried.value ? as_figure(*tried.value, tuning.unit) : 0;
  };
  const auto place = [](const TriedSetting& tried) {
    return std::pair(tried.advice.workers, tried.advice.plain);
  };
  std::map<std::pair<std::size_t, bool>, TriedSetting> by_threads;
  for (const TriedSetting& tried : tuning.tried) {
    if (!tried.value) continue;
    TriedSetting& fastest = by_threads.try_emplace(place(tried), tried).first->second;
    if (speed(tried) > speed(fastest)) fastest = tried;
  }
  if (tuning.best.value) by_threads[place(tuning.best)] = tuning.best;
  double top = 0;
  for (const auto& [threads, tried] : by_threads) top = std::max(top, speed(tried));
  Table table{{{"best for each count"},
               {tuning.unit == "s" ? "time" : "rate", Role::value},
               {"runs", Role::number, true},
               {"speed"},
               {}}};
  for (const auto& [threads, tried] : by_threads) {
    table.rows.push_back(
        {setting_text(tried.setting), format_rate(tried.value.value_or(0), tuning.unit),
         std::to_string(tried.runs), "", tried.setting == tuning.best.setting ? "chosen" : ""});
    table.rows.back()[3].bar = speed(tried) / top;
  }
  return table;
}

List dropped_settings(const Tuning& tuning) {
  constexpr std::size_t most_names = 6;
  std::map<std::string, std::vector<std::string>> by_failure;
  for (const TriedSetting& tried : tuning.tried) {
    if (!tried.value)
      by_failure[tried.failure].push_back(tried.advice.plain ? "a plain start"
                                                             : setting_text(tried.setting));
  }
  List list;
  for (const auto& [failure, settings] : by_failure) {
    list.items.push_back(
        {fmt::format(
             "With {}{}, it {}.",
             joined(std::span(settings).first(std::min(settings.size(), most_names)), "; with "),
             settings.size() > most_names ? "; and with others" : "", failure),
         Tone::warning, "Dropped: "});
  }
  return list;
}

}  // namespace

Document tuning_document(const Tuning& tuning, std::span<const std::string> commands) {
  Document document;
  document.add(tuning_banner(tuning));
  if (tuning.outcome == Tuning::Outcome::gain) {
    document.add(Text{fmt::format(
        "The gain lies between {} and {}, by {} of fresh runs.", format_percent(tuning.least_gain),
        format_percent(tuning.most_gain), counted(tuning.pairs, "pair"))});
  }
  document.add(curve_table(tuning));
  document.add(dropped_settings(tuning));
  document.add(Text{fmt::format("Tried {} in {} and {}.", counted(tuning.tried.size(), "setting"),
                                counted(tuning.runs, "run"), format_age(tuning.time)),
                    Tone::faint});
  if (commands.empty()) return document;
  document.start();
  document.add(Text{commands.size() > 1 ? "Start it with either of these:" : "Start it with:"});
  for (const std::string& command : commands)
    document.add(Text{.text = command, .label = "  ", .wraps = false});
  return document;
}

}  // namespace cubeprobe::views
