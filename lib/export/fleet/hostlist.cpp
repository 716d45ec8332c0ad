// The nodes that are at fault, for `scontrol update NodeName=...`.
#include <fmt/ranges.h>

#include "lib/core/text.hpp"
#include "lib/export/fleet/formats.hpp"
#include "lib/fleet/hosts.hpp"

namespace cubeprobe {
namespace {

// scontrol would take "a,b", "n[1-9]" or "ALL" for several nodes.
std::vector<std::string> hosts_at_fault(const Fleet& fleet, bool listable) {
  std::vector<std::string> hosts;
  for (const NodeVerdict& node : fleet.nodes) {
    const bool plain = is_plain_host(node.host) && lower_case(node.host) != "all";
    if (verdict_of(node.health) == Verdict::regression && plain == listable)
      hosts.push_back(node.host);
  }
  return hosts;
}

}  // namespace

std::string fleet_hostlist(const Fleet& fleet) {
  const std::vector<std::string> hosts = hosts_at_fault(fleet, true);
  return hosts.empty() ? "" : fmt::format("{}\n", fmt::join(hosts, ","));
}

std::vector<std::string> hostlist_omissions(const Fleet& fleet) {
  std::vector<std::string> warnings;
  for (const std::string& host : hosts_at_fault(fleet, false)) {
    warnings.push_back(
        fmt::format("{:?} is left out, since it would not be read as one node", host));
  }
  return warnings;
}

}  // namespace cubeprobe
