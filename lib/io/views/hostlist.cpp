// The nodes that are at fault, for `scontrol update NodeName=...`.

#include "lib/analysis/fleet/hosts.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/output_formats.hpp"

namespace cubeprobe::views {
namespace {

// scontrol would take "a,b", "n[1-9]" or "ALL" for several nodes.
std::vector<std::string> hosts_at_fault(const fleet::Fleet& fleet, bool listable) {
  std::vector<std::string> hosts;
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    const bool plain = fleet::is_plain_host(node.host) && lower_case(node.host) != "all";
    if (fleet::verdict_of(node.health()) == gate::Verdict::regression && plain == listable)
      hosts.push_back(node.host);
  }
  return hosts;
}

}  // namespace

std::string fleet_hostlist(const fleet::Fleet& fleet) {
  const std::vector<std::string> hosts = hosts_at_fault(fleet, true);
  return hosts.empty() ? "" : fmt::format("{}\n", joined(hosts, ","));
}

std::vector<std::string> hostlist_omissions(const fleet::Fleet& fleet) {
  std::vector<std::string> warnings;
  for (const std::string& host : hosts_at_fault(fleet, false)) {
    warnings.push_back(
        fmt::format("{:?} is left out, since it would not be read as one node", host));
  }
  return warnings;
}

}  // namespace cubeprobe::views
