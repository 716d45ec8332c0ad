// One result of a report, as JSON.
#pragma once

#include "lib/io/formats/archive.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe::formats {

// `trust` is that of the result's report. Only writing uses it.
void result_fields(const Archive& json, Result& result, const Trust& trust);
// The format "device/probe/case".
void id_text(const Archive& json, ResultId& id);

void host_placement_fields(const Archive& json, HostPlacement& placement);

}  // namespace cubeprobe::formats
