// Sizes, times and counts, as people type them and as they read them.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace cubeprobe {

using Bytes = std::uint64_t;
using Seconds = std::chrono::duration<double>;

inline constexpr Bytes kib = 1024;
inline constexpr Bytes mib = 1024 * kib;
inline constexpr Bytes gib = 1024 * mib;

constexpr std::uint64_t round_down(std::uint64_t value, std::uint64_t step) {
  return value / step * step;
}
constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t step) {
  return value / step + (value % step == 0 ? 0 : 1);
}
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return round_down(value + step - 1, step);
}
// Rounds down to this many leading binary digits.
constexpr std::uint64_t leading_bits(std::uint64_t value, unsigned digits) {
  return round_down(value, std::max<std::uint64_t>(std::bit_floor(value) >> (digits - 1), 1));
}

// The parsers ignore letter case and the locale, and throw UsageError.
Bytes parse_size(std::string_view text);
Seconds parse_time(std::string_view text, std::chrono::hours longest = std::chrono::hours(24));
// A time of any length. A bare number is of seconds.
Seconds parse_seconds(std::string_view text);
// Parses a number with an optional decimal prefix and unit: "2e9", "2G" or "2 GFLOP".
double parse_amount(std::string_view text, std::string_view unit);
std::uint64_t parse_count(std::string_view text);
// "5%" gives 0.05. Accepts 0% up to, but not including, 1000%.
double parse_percent(std::string_view text);

// A result's value in base units.
struct Rate {
  double value = 0;
  std::string unit;
};
// The figure in `unit` that a speed stands for, or the speed of such a figure: a time is an
// inverse.
inline double as_figure(double speed, std::string_view unit) {
  return unit == "s" ? 1 / speed : speed;
}
// Parses what `format_rate` writes, such as "40 GB/s" or "150ns". The unit returned is lower case.
Rate parse_rate(std::string_view text);

// Rounds a positive value to this many significant decimal digits.
double round_to_digits(double value, int digits);

std::string format_size(Bytes bytes);
std::string format_time(Seconds time);
// Formats a long duration: "90 s", "45 min", "3.5 h", "12 days".
std::string format_age(Seconds age);
// With a decimal prefix: 4.41e10 and "B/s" give "44.1 GB/s", and 2e-7 and "s" give "200 ns".
std::string format_rate(double value, std::string_view unit);
// 0.05 gives "5.0%", and 0.25 gives "25%".
std::string format_percent(double fraction);
// Like format_percent, but always signed: "+5.0%".
std::string format_change(double fraction);

}  // namespace cubeprobe
