// The JSON of what was seen of a GPU while it was measured.
#pragma once

#include "lib/io/formats/field.hpp"
#include "lib/machine/gpu_status.hpp"

namespace cubeprobe::formats {

GpuStatus read_gpu_status(const JsonField& saved);
Json gpu_status_to_json(const GpuStatus& status);

}  // namespace cubeprobe::formats
