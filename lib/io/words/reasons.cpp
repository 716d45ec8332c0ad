// A sentence for each of the reasons in lib/analysis/gate/verdict.hpp.
#include <cmath>

#include "lib/base/stats/paired.hpp"
#include "lib/base/text.hpp"
#include "lib/io/words/verdict.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::words {
namespace {

std::string reason_of(const NoFigure& why) {
  return why.reason.empty() ? "no reason was given" : why.reason;
}

// What a run's own figures say of its doubt, if they say more than its name does.
std::string evidence_of_doubt(const gate::Doubted& doubted) {
  const Observation& seen = doubted.example;
  if (seen.load && seen.load->through) return load_phrase(*seen.load);
  if (!doubted.doubts.has(Doubt::wrong_pages)) return "";
  if (const double remote = seen.pages.remote.value_or(0); remote > most_remote_share)
    return fmt::format("{:.0f}% of a node's pages lay on other nodes", remote * 100);
  return fmt::format("only {:.0f}% of its memory was in huge pages",
                     seen.pages.huge.value_or(seen.huge_share_of_device.value_or(0)) * 100);
}

struct ReasonInWords {
  const gate::ComparedValues& result;
  const gate::Basis& basis;

  [[nodiscard]] std::string rate(double value) const { return format_rate(value, result.unit); }
  // "12% lower".
  [[nodiscard]] std::string moved() const {
    const double change = result.change.value_or(gate::Change{.baseline = 1}).fraction();
    return format_percent(std::abs(change)) + (change < 0 ? " lower" : " higher");
  }

  template <typename... Reasons>
  std::string operator()(const std::variant<Reasons...>& reason) const {
    return std::visit(*this, reason);
  }
  std::string operator()(gate::Passed passed) const {
    return passed.as_control ? "It is only a control, and your benchmark passed." : "";
  }

  // "The machine was busy. It is 39% slower, while other processes used 1.0 CPU."
  std::string operator()(const gate::Doubted& why) const {
    std::vector<std::string> parts;
    if (const auto& change = result.change) {
      parts.push_back(
          fmt::format("it is {} {}", format_percent(std::abs(change->fraction())),
                      result.is_worse(change->candidate, change->baseline) ? "slower" : "faster"));
    }
    if (const std::string evidence = evidence_of_doubt(why); !evidence.empty())
      parts.push_back(evidence);
    return fmt::format(
        "{}{}{}.{}", capitalized(doubts_phrase(why.doubts)), parts.empty() ? "" : ". ",
        capitalized(joined(parts, ", while ")),
        why.of_baseline.empty() ? "" : " And the baseline has no usable run; record a new one.");
  }
  std::string operator()(const gate::Obstructed& why) const {
    return fmt::format("It could not be measured: {}.", reason_of(why.why));
  }
  std::string operator()(const gate::BaselineDoubted& why) const {
    return fmt::format("The baseline has no usable run, since {}; record a new one.",
                       doubts_phrase(why.doubts));
  }
  std::string operator()(const gate::Unconfirmed& why) const {
    return fmt::format(
        "It is {}. But at another time {}, so it takes three trusted runs to prove that.",
        result.change ? moved() : "beyond its floor", doubts_phrase(why.doubts));
  }
  std::string operator()(const gate::RunsDisagree& why) const {
    return fmt::format("The runs disagree: they range from {} to {}.", rate(why.least),
                       rate(why.most));
  }
  std::string operator()(gate::LargeButUnproved /*unused*/) const {
    return fmt::format(
        "It is {}. That is too much to pass, but the runs are too few or too noisy to prove it.",
        moved());
  }
  std::string operator()(const gate::TooNoisy& why) const {
    return fmt::format("It is too noisy to show a change of {}; the least is {}.",
                       format_percent(why.asked), format_percent(why.detectable));
  }
  std::string operator()(const gate::NotRuledOut& why) const {
    return fmt::format("It is {}, and a change of {} can't be ruled out.", moved(),
                       format_percent(why.asked));
  }

  std::string operator()(gate::PlacementUnknown /*unused*/) const {
    return fmt::format(
        "It is {}, but the host may only have moved the vCPUs. To record runs with them placed "
        "like this, extend the baseline with `cubeprobe baseline --output FILE`.",
        moved());
  }
  std::string operator()(gate::HostMayBeLoaded /*unused*/) const {
    return fmt::format(
        "It is {}, but the samples scatter far more than the baseline's, as when other guests load "
        "the host. Check again in some minutes.",
        moved());
  }
  std::string operator()(gate::OnlyInOnePlacement /*unused*/) const {
    return fmt::format("It is {} with the vCPUs placed in one way, but not in the other runs.",
                       moved());
  }

  std::string operator()(gate::TooFewPairs /*unused*/) const {
    return fmt::format("It takes {} pairs of runs to tell.", stats::fewest_pairs);
  }

  std::string operator()(const gate::OtherWork& why) const {
    if (why.now.is_printed != why.other.is_printed)
      return "Only some of its runs had --time-from or --rate-from; give it to all or to none.";
    const auto work_of = [](const Observation& seen, const std::string& size) {
      return fmt::format("in {}{}, {} being better", seen.unit,
                         seen.footprint_bytes == 0 ? "" : " on " + size,
                         seen.higher_is_better ? "higher" : "lower");
    };
    const auto [now, other] = distinct_sizes(why.now.footprint_bytes, why.other.footprint_bytes);
    return fmt::format("It is {}, and {} is {}.", work_of(why.now, now),
                       why.of_baseline ? "the baseline's" : "another run's",
                       work_of(why.other, other));
  }
  std::string operator()(gate::NothingToJudgeBy /*unused*/) const {
    return basis.baseline_reports == 0
               ? "It has no floor, and there is no baseline."
               : "The baseline lacks it. Give it to `cubeprobe baseline` too, or use --learn. If "
                 "the baseline has it under another name, give that as --name.";
  }

  std::string operator()(const gate::Failed& why) const {
    return fmt::format("It failed: {}.", reason_of(why.why));
  }
  std::string operator()(const gate::Lost& lost) const {
    return lost.why ? fmt::format("It was ok, and is now skipped: {}.", reason_of(*lost.why))
                    : "It was ok, and is now missing.";
  }
  std::string operator()(gate::BeyondFloor /*unused*/) const {
    return fmt::format("{} is {} of {}.", rate(result.value.value_or(0)),
                       result.higher_is_better ? "below the floor" : "above the limit",
                       rate(result.floor.value_or(0)));
  }
  std::string operator()(gate::BeyondThresholdAndNoise /*unused*/) const {
    return fmt::format("It is {}, beyond both the threshold of {} and the noise.", moved(),
                       format_percent(result.threshold));
  }
};

std::string shortfall_text(const Shortfall& each, std::string_view was) {
  const std::string where = each.device == "cpu" ? "" : " on " + each.device;
  if (each.resource == Resource::device)
    return fmt::format("the device {} ({})", each.device, joined(each.names, " at "));
  if (each.resource == Resource::simd_features)
    return fmt::format("the SIMD feature{} {}", each.names.size() == 1 ? "" : "s",
                       joined(each.names));
  if (each.resource == Resource::memory) {
    return fmt::format("{} of memory{}, {} {}", format_size(each.has), where, was,
                       format_size(each.had));
  }
  const std::map<Resource, std::string_view> nouns{{Resource::installed_cpus, "installed CPU"},
                                                   {Resource::usable_cpus, "usable CPU"},
                                                   {Resource::quota_cpus, "quota-limited CPU"},
                                                   {Resource::numa_nodes, "NUMA node"},
                                                   {Resource::multiprocessors, "multiprocessor"}};
  return fmt::format("{}{}, {} {}", counted(each.has, nouns.at(each.resource)), where, was,
                     each.had);
}

}  // namespace

std::string reason_for(const gate::JudgedResult& judged, const gate::Basis& basis) {
  return ReasonInWords{judged, basis}(judged.reason);
}

std::vector<std::string> of(std::span<const Shortfall> shortfalls, std::string_view was) {
  std::vector<std::string> texts;
  for (const Shortfall& each : shortfalls) texts.push_back(shortfall_text(each, was));
  return texts;
}

std::pair<std::string, std::string> distinct_sizes(Bytes one, Bytes other) {
  if (one == other || format_size(one) != format_size(other))
    return {format_size(one), format_size(other)};
  return {counted(one, "byte"), counted(other, "byte")};
}

}  // namespace cubeprobe::words
