#include "lib/cluster/collector.hpp"

#include <algorithm>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::cluster {
namespace {

// A label is not always a host: srun labels lines by task, and Open MPI by rank.
bool could_name_a_host(const std::string& label) {
  static const std::set<std::string> of_messages{
      "warning", "error", "fatal", "note",  "info", "debug", "ssh",    "sh",
      "bash",    "env",   "sudo",  "clush", "pdsh", "srun",  "mpirun", "cubeprobe"};
  return fleet::is_plain_host(label) && !to_number(label) &&
         !of_messages.contains(lower_case(label));
}

// Slurm's own list has nothing but hosts.
fleet::HostList hosts_of_roster(const std::string& roster) {
  try {
    return {fleet::parse_hosts(roster).names};
  } catch (const UsageError&) {
    return {};
  }
}

}  // namespace

Json hello_message(const std::string& host, const std::string& roster) {
  return {{"host", host}, {"roster", roster}};
}

Json report_message(const std::string& host, const Report& report) {
  return {{"host", host}, {"status", "reported"}, {"report", formats::report_to_json(report)}};
}

Json failure_message(const std::string& host, NodeOutcome status, const std::string& reason) {
  return {{"host", host}, {"status", name_of(status)}, {"reason", reason}};
}

bool Collector::take_output(const LabelledLine& line) {
  const std::string_view text = line.text;
  if (const std::size_t at = text.find(node_marker); at != std::string_view::npos) {
    const std::string_view name = trim(text.substr(at + node_marker.size()));
    if (!name.empty()) hosts_[std::string(name)].label = line.label;
    return true;
  }
  const std::size_t at = text.find(frame_marker);
  if (at == std::string_view::npos) {
    note_noise(line, &Noise::output);
    return false;
  }
  const Arrival arrival = frames_.take(text.substr(at));
  if (const auto host = host_of_sender_.find(arrival.sender); host != host_of_sender_.end()) {
    hosts_[host->second].began_answer = true;
  }
  try {
    if (arrival.message) take_message(arrival, *arrival.message, line.label);
  } catch (const UsageError& error) {
    note_noise({line.label, error.what()}, &Noise::output);
  }
  return true;
}

void Collector::take_error(const LabelledLine& line) {
  note_noise(line, &Noise::error);
}

void Collector::note_noise(const LabelledLine& line, std::string Noise::* stream) {
  if (line.label.empty() || line.text.empty() || setup_.own_labels.contains(line.label)) return;
  if (noise_.size() < fleet::most_hosts)
    noise_[line.label].*stream = line.text.substr(0, stream == &Noise::error ? 200 : 40);
}

void Collector::take_message(const Arrival& arrival, const Json& message,
                             const std::string& label) {
  const formats::JsonField fields(message);
  const std::string name = fields["host"].text();
  Host& host = hosts_[name];
  host.senders.insert(arrival.sender);
  host.label = label;
  host_of_sender_[arrival.sender] = name;
  if (!fields["status"].given()) {
    if (roster_.empty()) roster_ = fields["roster"].text_or_empty();
    return;
  }
  if (!host.entry) ++finished_;
  host.entry = answer_of(name, message);
}

namespace {

RollEntry entry_of(const std::string& host, const Report& report) {
  std::vector<Result> broken;
  std::ranges::copy_if(report.results, std::back_inserter(broken), [](const Result& each) {
    return each.no_figure() != nullptr && !each.no_figure()->obstructed();
  });
  if (const auto failures = grouped_failures(broken); !failures.empty())
    return {host, NodeOutcome::failed, failures.front()};
  if (const auto fault = health::decisive_fault(health::findings_of(report), is_soak(report)))
    return {host, NodeOutcome::failed, fault->message + " " + fault->evidence};
  // Any failure that remains is one that the system, a driver or another job caused.
  if (const auto failures = grouped_failures(report.results); !failures.empty())
    return {host, NodeOutcome::inconclusive, failures.front()};
  return {host, NodeOutcome::reported};
}

}  // namespace

RollEntry Collector::answer_of(const std::string& host, const Json& message) {
  const formats::JsonField fields(message);
  try {
    RollEntry entry{host, fields["status"].one_of<NodeOutcome>(node_outcome_names),
                    fields["reason"].text_or_empty()};
    if (entry.status != NodeOutcome::reported) return entry;
    const Report report = formats::read_report(fields["report"]);
    entry = entry_of(host, report);
    entry.file = setup_.keep(report, fields["report"].json());
    entry.reported_at = report.created_at;
    return entry;
  } catch (const UsageError& error) {
    return {host, NodeOutcome::garbled, fmt::format("its report can't be read: {}", error.what())};
  } catch (const Unavailable& error) {
    problem_ = error.what();
    return {host, NodeOutcome::inconclusive, fmt::format("its report is lost: {}", error.what())};
  }
}

RollEntry Collector::unanswered(const std::string& name, const Host& host,
                                const std::optional<std::string>& overdue) const {
  const Noise noise = noise_.contains(host.label) ? noise_.at(host.label) : Noise{};
  if (host.began_answer)
    return {name, NodeOutcome::garbled, "its report came damaged or cut short"};
  const std::string after = noise.error.empty() ? "" : fmt::format(", after {:?}", noise.error);
  if (overdue) return {name, NodeOutcome::timed_out, *overdue + after};
  if (!noise.output.empty()) {
    return {name, NodeOutcome::garbled,
            fmt::format("it printed {:?}, and no report", noise.output)};
  }
  return {name, NodeOutcome::failed, "it ended with no report" + after};
}

void Collector::add_labelled(Roll& roll, fleet::HostIndex& heard) const {
  const auto is_numbered = [](const std::string& name) {
    return name.find_first_of("0123456789") != std::string::npos;
  };
  bool labels_are_hosts = false;
  bool hosts_are_numbered = true;
  for (const auto& [name, host] : hosts_) {
    labels_are_hosts = labels_are_hosts || could_name_a_host(host.label);
    hosts_are_numbered = hosts_are_numbered && is_numbered(host.label);
  }
  if (!labels_are_hosts) return;
  fleet::HostIndex expected;
  for (const std::string& name : setup_.expected.names) expected.add(name);
  const fleet::HostIndex answered = heard;
  for (const auto& [label, noise] : noise_) {
    if (heard.has(label)) continue;
    RollEntry entry = unanswered(label, {.label = label}, std::nullopt);
    if (!expected.has(label)) {
      if (!setup_.expected.names.empty() || !could_name_a_host(label)) continue;
      // A label that is unlike the hosts' names may be the start of a message, as in "NOTICE: ".
      if (!answered.has_one_like(label)) {
        if (!is_numbered(label) && (hosts_are_numbered || label != lower_case(label))) continue;
        entry.status = NodeOutcome::inconclusive;
        entry.reason = "if it is a host, " + entry.reason;
      }
    }
    roll.nodes.push_back(entry);
    heard.add(label);
  }
}

Roll Collector::roll(const std::optional<std::string>& overdue) const {
  Roll roll{.problem = problem_};
  fleet::HostIndex heard;
  for (const auto& [name, host] : hosts_) {
    RollEntry& entry =
        roll.nodes.emplace_back(host.entry ? *host.entry : unanswered(name, host, overdue));
    if (host.senders.size() > 1 && entry.status == NodeOutcome::reported) {
      entry.status = NodeOutcome::inconclusive;
      entry.reason =
          fmt::format("{} tasks ran under this name; start one on each node", host.senders.size());
    }
    if (could_name_a_host(host.label)) entry.label = host.label;
    heard.add(name);
    heard.add(host.label);
  }
  add_labelled(roll, heard);
  for (const fleet::HostList& list : {hosts_of_roster(roster_), setup_.expected}) {
    for (const auto& [name, absence] : fleet::absent_hosts(list, heard)) {
      RollEntry entry{name, NodeOutcome::silent, "nothing came from it"};
      if (absence != fleet::Silence::certain) {
        entry.status = NodeOutcome::inconclusive;
        entry.reason = absence == fleet::Silence::doubtful_name
                           ? list.doubts.at(name)
                           : "a node with no domain may be it or another";
      }
      roll.nodes.push_back(entry);
      heard.add(name);
    }
  }
  std::ranges::sort(roll.nodes, {}, &RollEntry::host);
  return roll;
}

}  // namespace cubeprobe::cluster
