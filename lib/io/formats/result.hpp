// One result of a report, as JSON.
#pragma once

#include "lib/io/formats/field.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::formats {

Json result_to_json(const Result& result);
Result read_result(const JsonField& saved);
ResultId read_result_id(const JsonField& saved);

}  // namespace cubeprobe::formats
