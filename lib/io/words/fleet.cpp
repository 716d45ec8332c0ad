#include "lib/io/words/fleet.hpp"

#include "lib/analysis/fleet/twins.hpp"
#include "lib/base/text.hpp"
#include "lib/io/words/verdict.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::words {
namespace {

using fleet::Against;
using fleet::Distribution;
using fleet::Health;

constexpr std::size_t few_names = 4;

const char* holder(Against against) {
  return against == Against::twins ? "its twins have" : "the baseline has";
}

// A phrase for each of the problems in lib/analysis/fleet/problem.hpp.
struct ProblemInWords {
  Health health;

  std::string operator()(const fleet::ReportAge& report) const {
    if (report.age > Seconds{}) return "its newest report is " + format_age(report.age) + " old";
    return fmt::format("its report is dated {} ahead, and would hide newer ones; remove it",
                       format_age(-report.age));
  }
  std::string operator()(const fleet::NoReport& none) const {
    return none.shares_name ? "a report with no domain may be of it or of another"
                            : "it has no report";
  }
  std::string operator()(const fleet::MissedRun& run) const {
    if (!run.entry.reason.empty()) return "in the last fleet run, " + run.entry.reason;
    return fmt::format("its last report, {}, is gone or damaged", run.entry.file);
  }
  std::string operator()(const fleet::LastCheck& check) const {
    return "its last check said: " + check.summary;
  }
  std::string operator()(const fleet::Fault& fault) const {
    return fmt::format("it {} ({})", fault.of_soak ? "failed its soak" : "has a fault",
                       fault.finding);
  }
  std::string operator()(const fleet::UnfinishedSoak& soak) const { return soak.reason; }
  std::string operator()(const FailedBackend& backend) const { return backend.sentence(); }
  std::string operator()(const fleet::LessHardware& less) const {
    return (health == Health::degraded ? "less hardware: "
                                       : "it could use only a part of itself: ") +
           joined(of(less.shortfalls, holder(less.against)), "; ");
  }
  std::string operator()(const fleet::NoValue& none) const {
    if (none.why && none.why->failed())
      return fmt::format("{} failed: {}", none.result, none.why->reason);
    return fmt::format("{} is {}, though {} it", none.result,
                       none.why ? "skipped (" + none.why->reason + ")" : "missing",
                       holder(none.against));
  }
  std::string operator()(const fleet::OtherFootprint& other) const {
    const auto [own, of_twins] = distinct_sizes(other.own, other.of_twins);
    return fmt::format("{} ran on {}, and its twins' on {}", other.result, own, of_twins);
  }
  std::string operator()(const fleet::DoubtedValues& doubted) const {
    return fmt::format("{}, so nothing follows from {}", doubts_phrase(doubted.doubts),
                       some_of(doubted.results, few_names));
  }
  // "read is 85.0 GB/s, 15% below its twins' 100 GB/s".
  static std::string distance_of(const fleet::Outlier& outlier) {
    constexpr std::array owners{"its twins'", "the baseline's", "the limit of"};
    return fmt::format(
        "{} is {}, {} {} {} {}", outlier.name, format_rate(outlier.value, outlier.unit),
        format_percent(std::abs(outlier.change())), outlier.change() < 0 ? "below" : "above",
        owners.at(static_cast<std::size_t>(outlier.limit.against)),
        format_rate(outlier.limit.reference, outlier.unit));
  }
  std::string operator()(const fleet::Outlier& outlier) const {
    return distance_of(outlier) +
           (health == Health::slow ? "" : ", but they are too few or too uneven to be sure");
  }
  std::string operator()(const fleet::UnconfirmedOutlier& why) const {
    return fmt::format("{}, but at another time {}", distance_of(why.outlier),
                       doubts_phrase(why.doubts));
  }
  std::string operator()(const fleet::CannotJudge& problem) const {
    using enum fleet::CannotJudge::Because;
    const std::map<fleet::CannotJudge::Because, std::string> phrases{
        {too_few_twins, "its group is too small to judge"},
        {too_few_trusted_twins, "too few of its twins have figures without a doubt"},
        {many_have_more_hardware,
         "many of its model have more hardware; if that is intended, see --group-by"},
        {many_are_far_better, "many of its group are far better than most, so most may be slow: "},
        {too_noisy, "its twins differ too much for --must-detect: "},
        {no_common_version, "it has no result in the version that its twins have"},
        {not_in_baseline, "the baseline has no report of its model, method and workload"},
        {no_trusted_baseline, "the baseline has no run on this footprint without a doubt: "},
        {placement_unknown,
         "its host may only have placed it differently than older reports, which don't say; record "
         "those again: "}};
    return phrases.at(problem.because) + some_of(problem.results, few_names);
  }
};

std::string split_text(const fleet::SettingSplit& split) {
  std::vector<std::string> parts;
  for (const auto& [value, hosts] : split.values) {
    const bool usual = parts.empty() && hosts.size() > few_names;
    parts.push_back(fmt::format("{} on {}", value,
                                usual ? counted(hosts.size(), "node") : some_of(hosts, few_names)));
  }
  if (parts.size() > few_names + 1) {
    parts.resize(few_names);
    parts.push_back(counted(split.values.size() - few_names, "other value"));
  }
  return fmt::format("Differs: {} is {}.", split.what, joined(parts, "; "));
}

std::string versions_text(const fleet::MixedVersions& mixed) {
  std::vector<std::string> names;
  for (const Quantity& result : mixed.results) names.push_back(result.name);
  std::vector<std::string> older;
  if (mixed.older_baseline) older.emplace_back("the baseline");
  if (const auto& hosts = mixed.older_hosts; !hosts.empty())
    older.push_back(some_of(std::vector(hosts.begin(), hosts.end()), few_names));
  return fmt::format(
      "Not compared between releases, which measured them in different ways: {}. Record {} again "
      "with the newer release.",
      joined(names), joined(older, " and "));
}

std::vector<std::string> unjudged_in(const fleet::Group& group) {
  return names_where(group.results, [](const Distribution& each) { return each.limits.empty(); });
}

}  // namespace

std::string summary_of(const fleet::Fleet& fleet) {
  if (!fleet.error.empty()) return fmt::format("The fleet could not be judged: {}.", fleet.error);
  std::vector<std::string> parts;
  for (std::size_t at = fleet::health_names.size(); at-- > 0;) {
    if (const std::size_t some = fleet.count(static_cast<Health>(at)); some > 0)
      parts.push_back(fmt::format("{} {}", some, fleet::health_names.at(at)));
  }
  std::string text = fmt::format("{}: {}.", counted(fleet.nodes.size(), "node"), joined(parts));
  std::size_t unjudged = 0;
  for (const fleet::Group& group : fleet.groups) unjudged += unjudged_in(group).size();
  if (unjudged > 0) text += fmt::format(" {} could not be judged.", counted(unjudged, "result"));
  if (!fleet.damaged.empty())
    text += fmt::format(" {} could not be read.", counted(fleet.damaged.size(), "file"));
  if (fleet.problem.empty()) return text;
  return fmt::format("{} The last run is in doubt: {}; run it again, or remove its .roll file.",
                     text, fleet.problem);
}

std::vector<std::string> reasons_of(const fleet::NodeVerdict& node) {
  std::vector<std::string> reasons;
  for (const fleet::Problem& problem : node.problems)
    reasons.push_back(std::visit(ProblemInWords{problem.health}, problem.why));
  return reasons;
}

std::vector<std::string> first_reasons(const fleet::NodeVerdict& node, std::size_t most) {
  std::vector<std::string> first = reasons_of(node);
  if (first.size() > most) {
    first.resize(most);
    first.back() = fmt::format("and {} more reasons", node.problems.size() - most + 1);
  }
  for (const Finding& finding : node.findings) first.push_back(finding.as_cause());
  return first;
}

std::string model_of(const fleet::Group& group) {
  const RunKind& kind = group.kind;
  return kind.cpu + (kind.cpu.empty() || kind.gpus.empty() ? "" : " with ") + kind.gpus;
}

std::string title_of(const fleet::Fleet& fleet, std::size_t group) {
  const fleet::Group& named = fleet.groups.at(group - 1);
  return fmt::format("Group {}: {} of {}{}{}", group, counted(named.nodes, "node"), model_of(named),
                     named.kind.label.empty() ? "" : ", ", named.kind.label);
}

std::vector<std::string> notes_on(const fleet::Group& group) {
  constexpr std::size_t most_names = 8;
  std::vector<std::string> notes;
  if (group.too_small) {
    notes.push_back(
        fmt::format("It takes {} nodes with the same hardware to judge them by each other.{}",
                    fleet::fewest_twins,
                    group.baseline_reports == 0
                        ? " A --baseline, or a --floor for every result, judges any number."
                        : ""));
  }
  if (const auto unjudged = unjudged_in(group); !unjudged.empty() && group.has_comparisons()) {
    notes.push_back(
        fmt::format("Not judged (too few twins without a doubt, and no baseline or floor): {}.",
                    some_of(unjudged, most_names)));
  }
  if (const auto slow = names_where(group.results, &Distribution::slow_as_a_whole); !slow.empty()) {
    notes.push_back(fmt::format("The group as a whole is slower than the baseline: {}.",
                                some_of(slow, most_names)));
  }
  if (const auto moved = names_where(group.results, &Distribution::in_other_placements);
      !moved.empty()) {
    notes.push_back(
        fmt::format("The hosts placed these guests' vCPUs in different ways. The figures are those "
                    "of the commonest placement. Each node was judged in its own, or if that is "
                    "rare, on one worker: {}.",
                    some_of(moved, most_names)));
  }
  if (group.larger_nodes > 0) {
    notes.push_back(fmt::format("Nodes with extra hardware are judged {}: {} of this model.",
                                group.has_larger_nodes ? "with this group" : "as a separate group",
                                counted(group.larger_nodes, "node")));
  }
  return notes;
}

std::vector<std::string> remarks_on(const fleet::Group& group) {
  std::vector<std::string> all = notes_on(group);
  if (!group.record_again.results.empty())
    all.insert(all.begin(), versions_text(group.record_again));
  for (const fleet::SettingSplit& split : group.differences) all.push_back(split_text(split));
  return all;
}

}  // namespace cubeprobe::words
