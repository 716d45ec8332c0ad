// A report as JSON (see configs/report.schema.json). Reading requires only the fields that identify
// the report and give its figures, and ignores unknown fields.
#pragma once

#include "lib/io/formats/device.hpp"
#include "lib/io/formats/field.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::formats {

// Throws UsageError unless this version of cubeprobe can read a document with that schema_version.
void require_known_schema(const JsonField& document);
Report read_report(const JsonField& report);
Json report_to_json(const Report& report);
Json config_to_json(const EffectiveConfig& config);

}  // namespace cubeprobe::formats
