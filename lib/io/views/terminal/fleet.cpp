#include "lib/io/views/terminal/fleet.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/io/views/terminal/gate.hpp"
#include "lib/io/words/fleet.hpp"

namespace cubeprobe::views {
namespace {

struct NodeLine {
  std::string host;
  std::string status;
  std::vector<std::string> reasons;
};

// More than three consecutive nodes with the same status and reasons are merged into one entry.
std::string node_table(const std::vector<NodeLine>& lines, const Style& style) {
  constexpr std::size_t widest_host = 24;
  constexpr std::size_t most_apart = 3;
  if (lines.empty()) return {};
  std::size_t host_width = 4;
  std::size_t status_width = 6;
  for (const NodeLine& line : lines) {
    host_width = std::max(host_width, std::min(line.host.size(), widest_host));
    status_width = std::max(status_width, line.status.size());
  }
  const auto lead = [&](const std::string& host, const std::string& status) {
    return padded(host, host_width) + "  " + padded(status, status_width) + "  ";
  };
  std::string text = "\n" + style.paint(Ink::faint, lead("host", "status") + "why") + "\n";
  for (auto line = lines.begin(); line != lines.end();) {
    std::vector<std::string> hosts;
    for (auto same = line;
         same != lines.end() && same->status == line->status && same->reasons == line->reasons;
         ++same) {
      hosts.push_back(same->host);
    }
    if (hosts.size() <= most_apart) hosts.resize(1);
    std::string name = hosts.size() == 1 ? printable(line->host) : counted(hosts.size(), "node");
    if (name.size() > host_width && hosts.size() == 1) text += std::exchange(name, {}) + "\n";
    std::string start = lead(name, line->status);
    for (const std::string& reason : line->reasons)
      text += paragraph(std::exchange(start, lead("", "")), reason);
    if (hosts.size() > 1) text += paragraph("  ", joined(hosts));
    line += std::ssize(hosts);
  }
  return text;
}

std::string group_text(const fleet::Fleet& fleet, std::size_t number, const Style& style) {
  const fleet::Group& group = fleet.groups.at(number - 1);
  std::string text = "\n" + style.paint(Ink::bold, paragraph("", words::title_of(fleet, number))) +
                     style.paint(Ink::faint, paragraph("", group.facts));
  if (fleet.groups.size() > 1) {
    text += style.paint(Ink::faint, paragraph("", fmt::format("Method {}, {}", group.kind.method,
                                                              group.kind.workload)));
  }
  text += render_table(distribution_table(group), style);
  for (const std::string& remark : words::remarks_on(group)) text += paragraph("", remark);
  return text;
}

}  // namespace

std::string render_roll(const Roll& roll, const std::string& folder, const Style& style) {
  std::vector<RollEntry> entries = roll.nodes;
  const auto kept = static_cast<std::size_t>(
      std::ranges::count_if(entries, [](const RollEntry& each) { return !each.file.empty(); }));
  std::ranges::stable_sort(entries, std::greater{}, &RollEntry::status);
  std::vector<NodeLine> lines;
  for (const RollEntry& entry : entries) {
    if (entry.status != NodeOutcome::reported)
      lines.push_back({entry.host, std::string(name_of(entry.status)), {entry.reason}});
  }
  std::string text =
      style.paint(roll.exit_code() == ExitCode::ok ? Ink::success : Ink::warning,
                  paragraph("", fmt::format("Gathered the reports of {} of {} in {}.", kept,
                                            counted(entries.size(), "node"), folder))) +
      node_table(lines, style);
  if (!roll.problem.empty())
    text += "\n" + style.paint(Ink::warning, paragraph("Warning: ", roll.problem + "."));
  return kept == 0
             ? text
             : text + "\n" +
                   style.paint(Ink::faint, "Next: cubeprobe fleet report " + printable(folder)) +
                   "\n";
}

std::string render_fleet(const fleet::Fleet& fleet, const Style& style) {
  constexpr std::size_t most_reasons = 4;
  std::vector<NodeLine> lines;
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    if (node.health() != fleet::Health::ok)
      lines.push_back({node.host, std::string(name_of(node.health())),
                       words::first_reasons(node, most_reasons)});
  }
  std::string text =
      verdict_line(fleet.verdict(), fleet.exit_code(), words::summary_of(fleet), style) +
      node_table(lines, style);
  if (!fleet.damaged.empty()) text += "\n";
  // Don't wrap these lines, so that a file's name can be copied.
  for (const fleet::DamagedFile& damaged : fleet.damaged)
    text += style.paint(Ink::warning, "Damaged: " + printable(damaged.error)) + "\n";
  for (std::size_t number = 1; number <= fleet.groups.size(); ++number)
    text += group_text(fleet, number, style);
  return fleet.groups.empty()
             ? text
             : text +
                   style.paint(
                       Ink::faint,
                       "\n\"detects\": the least change for the worse that makes a node slow.") +
                   "\n";
}

}  // namespace cubeprobe::views
