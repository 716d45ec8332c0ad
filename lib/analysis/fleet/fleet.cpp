#include "lib/analysis/fleet/fleet.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::fleet {
namespace {

std::set<gate::Verdict> verdicts_in(const Fleet& fleet) {
  // A damaged file may be the report of a faulty node.
  std::set verdicts{fleet.damaged.empty() && fleet.problem.empty() && fleet.error.empty()
                        ? gate::Verdict::pass
                        : gate::Verdict::inconclusive};
  for (const NodeVerdict& node : fleet.nodes) verdicts.insert(verdict_of(node.health));
  return verdicts;
}

}  // namespace

std::string_view name_of(Health health) {
  return health_names.at(static_cast<std::size_t>(health));
}

gate::Verdict verdict_of(Health health) {
  if (health >= Health::stale) return gate::Verdict::regression;
  if (health == Health::not_comparable) return gate::Verdict::not_comparable;
  return health == Health::ok ? gate::Verdict::pass : gate::Verdict::inconclusive;
}

std::string_view name_of(Against against) {
  return std::array{"twins", "baseline", "floor"}.at(static_cast<std::size_t>(against));
}

std::string Outlier::text() const {
  constexpr std::array owners{"its twins'", "the baseline's", "the limit of"};
  return fmt::format("{} is {}, {} {} {} {}", short_name(id), format_rate(value, unit),
                     format_percent(std::abs(change())), change() < 0 ? "below" : "above",
                     owners.at(static_cast<std::size_t>(limit.against)),
                     format_rate(limit.reference, unit));
}

std::string SettingSplit::text() const {
  constexpr std::size_t most_names = 4;
  std::vector<std::string> parts;
  for (const auto& [value, hosts] : values) {
    const bool usual = parts.empty() && hosts.size() > most_names;
    parts.push_back(fmt::format(
        "{} on {}", value, usual ? counted(hosts.size(), "node") : some_of(hosts, most_names)));
  }
  if (parts.size() > most_names + 1) {
    parts.resize(most_names);
    parts.push_back(counted(values.size() - most_names, "other value"));
  }
  return fmt::format("Differs: {} is {}.", what, joined(parts, "; "));
}

std::string MixedVersions::text() const {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> names;
  for (const std::string& id : results) names.push_back(short_name(id));
  std::vector<std::string> older;
  if (older_baseline) older.emplace_back("the baseline");
  if (!older_hosts.empty())
    older.push_back(some_of(std::vector(older_hosts.begin(), older_hosts.end()), most_named));
  return fmt::format(
      "Not compared between releases, which measured them in different ways: {}. Record {} again "
      "with the newer release.",
      joined(names), joined(older, " and "));
}

std::vector<std::string> Group::remarks() const {
  std::vector<std::string> all = notes;
  if (!record_again.results.empty()) all.insert(all.begin(), record_again.text());
  for (const SettingSplit& split : differences) all.push_back(split.text());
  return all;
}

std::vector<std::string> NodeVerdict::first_reasons(std::size_t most) const {
  std::vector<std::string> first = reasons;
  if (reasons.size() > most) {
    first.resize(most);
    first.back() = fmt::format("and {} more reasons", reasons.size() - most + 1);
  }
  for (const Finding& finding : findings) first.push_back(finding.as_cause());
  return first;
}

std::size_t Fleet::count(Health health) const {
  return static_cast<std::size_t>(std::ranges::count(nodes, health, &NodeVerdict::health));
}

gate::Verdict Fleet::verdict() const {
  return *verdicts_in(*this).rbegin();
}

ExitCode Fleet::exit_code() const {
  return gate::exit_code_of(verdicts_in(*this), allowed);
}

std::string Fleet::summary() const {
  if (!error.empty()) return fmt::format("The fleet could not be judged: {}.", error);
  std::vector<std::string> parts;
  for (std::size_t at = health_names.size(); at-- > 0;) {
    if (const std::size_t some = count(static_cast<Health>(at)); some > 0) {
      parts.push_back(fmt::format("{} {}", some, health_names.at(at)));
    }
  }
  std::string text = fmt::format("{}: {}.", counted(nodes.size(), "node"), joined(parts));
  std::size_t unjudged = 0;
  for (const Group& group : groups) {
    for (const Distribution& result : group.results) unjudged += result.limits.empty() ? 1U : 0U;
  }
  if (unjudged > 0) text += fmt::format(" {} could not be judged.", counted(unjudged, "result"));
  if (!damaged.empty())
    text += fmt::format(" {} could not be read.", counted(damaged.size(), "file"));
  return problem.empty()
             ? text
             : fmt::format(
                   "{} The last run is in doubt: {}; run it again, or remove its .roll file.", text,
                   problem);
}

std::string Fleet::title(std::size_t group) const {
  const Group& named = groups.at(group - 1);
  return fmt::format("Group {}: {} of {}{}{}", group, counted(named.nodes, "node"), named.model,
                     named.label.empty() ? "" : ", ", named.label);
}

}  // namespace cubeprobe::fleet
