// Handles results that the nodes and their baseline have in different versions.
#pragma once

#include "lib/analysis/fleet/fleet.hpp"
#include "lib/analysis/fleet/twins.hpp"

namespace cubeprobe::fleet {

// The result's most common version, or the latest of a tie. Nothing if no node has the result.
std::optional<unsigned> usual_version(const Nodes& nodes, const std::string& id);
Nodes without_other_versions(Nodes nodes, const std::string& id, unsigned version);
MixedVersions mixed_versions(const Nodes& nodes, const Nodes& baseline,
                             std::span<const std::string> ids);

}  // namespace cubeprobe::fleet
