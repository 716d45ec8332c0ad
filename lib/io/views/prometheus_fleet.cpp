#include "lib/base/timestamp.hpp"
#include "lib/io/views/metrics.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/io/words/fleet.hpp"

namespace cubeprobe::views {
namespace {

void add_group(Metrics& metrics, const fleet::Group& group, std::size_t number) {
  const std::string name = std::to_string(number);
  metrics.add("fleet_group_nodes", "The nodes in a group of identical hardware.",
              {{"group", name},
               {"model", words::model_of(group)},
               {"hardware", group.facts},
               {"label", group.kind.label}},
              static_cast<double>(group.nodes));
  for (const fleet::Distribution& result : group.results) {
    MetricLabels labels{{"group", name}, {"id", result.id.text()}};
    if (result.spread)
      metrics.add("fleet_spread_ratio", "The spread between nodes.", labels, *result.spread);
    if (result.detectable) {
      metrics.add("fleet_detectable_ratio",
                  "The least change for the worse that makes a node slow.", labels,
                  *result.detectable);
    }
    labels["unit"] = result.unit;
    if (result.median)
      metrics.add("fleet_median", "The group's median, in the unit label's unit.", labels,
                  *result.median);
  }
}

}  // namespace

Rendered fleet_prometheus(const fleet::Fleet& fleet) {
  Metrics metrics;
  metrics.add_state("fleet_verdict", "1 for the verdict on the fleet.", {}, "verdict",
                    gate::verdict_names, name_of(fleet.verdict()));
  metrics.add("fleet_timestamp_seconds", "When the fleet was judged.", {},
              static_cast<double>(parse_timestamp(fleet.created_at)));
  metrics.add("fleet_damaged_files", "The files that could not be read.", {},
              static_cast<double>(fleet.damaged.size()));
  for (std::size_t at = 0; at < fleet::health_names.size(); ++at) {
    metrics.add("fleet_nodes", "The nodes that have this status.",
                {{"status", std::string(fleet::health_names.at(at))}},
                static_cast<double>(fleet.count(static_cast<fleet::Health>(at))));
  }
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    metrics.add_state("fleet_node_status", "1 for the node's status.", {{"host", node.host}},
                      "status", fleet::health_names, name_of(node.health()));
    for (const Finding& finding : node.findings) {
      metrics.add("fleet_node_finding",
                  "1 for each fault, and each finding that would explain a node's status.",
                  {{"host", node.host},
                   {"finding", finding.id},
                   {"severity", std::string(name_of(finding.severity))}},
                  1);
    }
  }
  for (const fleet::Outlier& outlier : fleet.outliers) {
    metrics.add("fleet_outlier_change_ratio",
                "A slow value's change from its reference, as a fraction.",
                {{"host", outlier.host}, {"id", outlier.id.text()}}, outlier.change());
  }
  for (std::size_t at = 0; at < fleet.groups.size(); ++at)
    add_group(metrics, fleet.groups[at], at + 1);
  return {metrics.text()};
}

}  // namespace cubeprobe::views
