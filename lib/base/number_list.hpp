// Lists such as "0-3,8", for CPU ids and worker counts.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cubeprobe {

inline constexpr unsigned most_cpus = 8192;  // The most that Linux supports.
// The limit keeps a mistyped range from filling memory.
inline constexpr unsigned largest_list_number = 65535;

// The numbers in the order written, each once. Throws UsageError.
std::vector<unsigned> parse_number_list(std::string_view text);
// Parses a list that the kernel wrote. Malformed text gives an empty list.
std::vector<unsigned> numbers_in_system_list(std::string_view text);
// Sorts the numbers and joins consecutive ones into ranges.
std::string format_number_list(std::span<const unsigned> numbers);

}  // namespace cubeprobe
