// The `bandwidth` probe: the rate of each streaming access.
#pragma once

#include "probes/probe.hpp"
#include "probes/streaming/access.hpp"

namespace cubeprobe {

const std::vector<Access>& bandwidth_accesses();
// It must be one of those.
const Access& access_named(std::string_view name);
// For a case that reads with the variant that `read` chose.
void build_on_read(Case& what, const Request& request,
                   std::function<Survey(Workbench&, const LoopVariant&)> open);

}  // namespace cubeprobe
