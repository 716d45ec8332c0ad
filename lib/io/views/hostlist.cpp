// The nodes that are at fault, for `scontrol update NodeName=...`.

#include "lib/analysis/fleet/hosts.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/output_formats.hpp"

namespace cubeprobe::views {

Rendered fleet_hostlist(const fleet::Fleet& fleet) {
  std::vector<std::string> hosts;
  std::vector<std::string> warnings;
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    if (fleet::verdict_of(node.health()) == gate::Verdict::regression) {
      // scontrol would take "a,b", "n[1-9]" or "ALL" for several nodes.
      if (fleet::is_plain_host(node.host) && lower_case(node.host) != "all") {
        hosts.push_back(node.host);
        continue;
      }
      warnings.push_back(
          fmt::format("{:?} is left out, since it would not be read as one node", node.host));
    }
    for (const Finding& finding : node.findings) {
      if (finding.severity == Severity::fault) {
        warnings.push_back(
            fmt::format("{:?} is not listed, but has a fault: {}", node.host, finding.message));
      }
    }
  }
  return {hosts.empty() ? "" : joined(hosts, ",") + "\n", warnings};
}

}  // namespace cubeprobe::views
