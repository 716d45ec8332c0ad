#include "lib/analysis/fleet/node.hpp"

#include <algorithm>
#include <set>

#include "lib/analysis/gate/history.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::fleet {

bool NodeFigure::is_same_work(const NodeFigure& other) const {
  return unit == other.unit && higher_is_better == other.higher_is_better &&
         (footprint_bytes == other.footprint_bytes || (exceeds_cache && other.exceeds_cache));
}

const NodeFigure* Node::find(const std::string& id) const {
  const auto found = std::ranges::find(figures, id, &NodeFigure::id);
  return found == figures.end() ? nullptr : &*found;
}

Node node_of(const Report& report, const std::string& group_label) {
  Node node{.host = report.host,
            .created_at = report.created_at,
            .kind = {.method = report.method, .workload = gate::workload_of(report)},
            .hardware = gate::inventory_of(report),
            .facts = device_facts(report.devices.front()),
            .circumstances = gate::circumstances_of(report),
            .findings = health::findings_of(report)};
  if (const auto fault = health::failed_soak(report)) node.soak_fault = fault->id;
  for (const FailedBackend& backend : report.backends) {
    const auto is_of_it = [&](const Result& result) {
      return backend_of(device_of(result.id)) == backend.name;
    };
    if (backend.driver_problem && std::ranges::any_of(report.results, is_of_it))
      node.driver_problem = backend.sentence();
  }
  std::set<std::string> gpus;
  for (const DeviceReport& device : report.devices) {
    if (device.gpu) {
      gpus.insert(gate::model_of(device));
    } else {
      node.kind.cpu = gate::model_of(device);
    }
  }
  node.kind.gpus = joined(gpus);
  if (const auto label = report.labels.find(group_label); label != report.labels.end()) {
    node.kind.label = label->first + "=" + label->second;
  }
  for (const Result& result : report.results) {
    if (result.description.kind == ResultKind::sensor || is_users(result.id)) continue;
    node.figures.push_back({result.id, result.unit, result.higher_is_better, result.status,
                            result.figures ? "" : result.reason.value_or("no reason was given"),
                            result.figures ? result.figures->fastest.value : 0,
                            result.figures && result.figures->busy, result.footprint_bytes,
                            result.exceeds_cache, result.version, result.core_bound,
                            result.obstructed, gate::page_shares_of(report, result)});
  }
  // Brief load affects one figure. If over a quarter were busy, the rest may have been too, unseen.
  const auto measured = std::ranges::count_if(node.figures, &NodeFigure::is_ok);
  const bool busy = 4 * std::ranges::count_if(node.figures, &NodeFigure::busy) > measured;
  const bool cores_busy =
      4 * std::ranges::count_if(report.results, gate::was_busy_on_its_cores) > measured;
  for (NodeFigure& figure : node.figures) {
    figure.busy = figure.busy || (figure.core_bound ? cores_busy : busy);
  }
  return node;
}

}  // namespace cubeprobe::fleet
