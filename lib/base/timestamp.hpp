// Timestamps as stored in files: "2026-12-25T16:00:00Z". In that form they sort as text.
#pragma once

#include <ctime>
#include <string>

namespace cubeprobe {

std::string format_timestamp(std::time_t time);
inline std::string timestamp_now() {
  return format_timestamp(std::time(nullptr));
}
// Also accepts a fraction of a second, and a UTC offset in place of the Z. Throws UsageError.
std::time_t parse_timestamp(const std::string& text);

}  // namespace cubeprobe
