#include "lib/base/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <span>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

// A double holds every whole number up to this size exactly.
constexpr Bytes largest_size = Bytes{1} << 53U;

struct Quantity {
  double number;
  std::string unit;
};

Quantity parse_quantity(std::string_view text, std::string_view example) {
  const std::string_view bare = trim(text);
  const char* const last = std::to_address(bare.end());
  double number = 0;
  const auto [end, error] = std::from_chars(std::to_address(bare.begin()), last, number);
  if (error != std::errc{} || !std::isfinite(number)) {
    throw UsageError("{:?} does not start with a number; write it like {}", text, example);
  }
  if (number <= 0) throw UsageError("{:?} must be more than zero", text);
  // A smaller number could underflow to zero when multiplied by its unit's factor.
  if (number < 1e-30) throw UsageError("{:?} is less than the limit of 1e-30", text);
  const std::string_view unit(end, last);
  if (unit.starts_with(',')) {
    throw UsageError("{:?} has a comma; use a point for decimals, and don't group digits", text);
  }
  return {number, lower_case(trim(unit))};
}

std::string format_scaled(double value, double step, std::span<const std::string_view> prefixes,
                          std::string_view unit, bool keep_zeros) {
  std::size_t power = 0;
  for (; value >= 999.5 && power + 1 < prefixes.size(); ++power) value /= step;
  if (!keep_zeros) return fmt::format("{:.3g} {}{}", value, prefixes[power], unit);
  const int decimals = (value < 99.95 ? 1 : 0) + (value < 9.995 ? 1 : 0);
  return fmt::format("{:.{}f} {}{}", value, decimals, prefixes[power], unit);
}

}  // namespace

Bytes parse_size(std::string_view text) {
  static const std::map<std::string_view, double> factors{
      {"", 1},        {"b", 1},        {"k", 0x1p10},   {"ki", 0x1p10},  {"kib", 0x1p10},
      {"kb", 1e3},    {"m", 0x1p20},   {"mi", 0x1p20},  {"mib", 0x1p20}, {"mb", 1e6},
      {"g", 0x1p30},  {"gi", 0x1p30},  {"gib", 0x1p30}, {"gb", 1e9},     {"t", 0x1p40},
      {"ti", 0x1p40}, {"tib", 0x1p40}, {"tb", 1e12}};
  const auto [number, unit] = parse_quantity(text, "512MiB");
  const auto factor = factors.find(unit);
  if (factor == factors.end()) {
    throw UsageError("{:?} has an unknown unit; use KiB, MiB, GiB, TiB, kB, MB, GB or TB", text);
  }
  const double bytes = number * factor->second;
  if (bytes > static_cast<double>(largest_size)) {
    throw UsageError("{:?} is more than the limit of {}", text, format_size(largest_size));
  }
  if (bytes < 1 || (factor->second == 1 && number != std::floor(number))) {
    throw UsageError("{:?} is not a whole number of bytes", text);
  }
  return static_cast<Bytes>(std::round(bytes));
}

Seconds parse_time(std::string_view text, std::chrono::hours longest) {
  static const std::map<std::string_view, double> factors{
      {"ms", 1e-3}, {"s", 1},     {"sec", 1},     {"m", 60},      {"min", 60},
      {"h", 3600},  {"d", 86400}, {"day", 86400}, {"days", 86400}};
  const auto [number, unit] = parse_quantity(text, "10s");
  const auto factor = factors.find(unit);
  if (factor == factors.end()) {
    throw UsageError("{:?} has {} unit; use ms, s, min, h or d", text,
                     unit.empty() ? "no" : "an unknown");
  }
  const Seconds time(number * factor->second);
  if (time > longest) {
    throw UsageError("{:?} is more than the limit of {}", text, format_age(longest));
  }
  return time;
}

Seconds parse_seconds(std::string_view text) {
  const std::string written(trim(text));
  const bool bare = written.find_first_not_of("0123456789.eE+-") == std::string::npos;
  for (const char* const unit : {"ns", "us", "µs", "μs"}) {
    if (written.ends_with(unit)) return Seconds(parse_rate(written).value);
  }
  return parse_time(bare ? written + "s" : written);
}

double parse_amount(std::string_view text, std::string_view unit) {
  static const std::map<std::string_view, double> factors{{"", 1},    {"k", 1e3},  {"m", 1e6},
                                                          {"g", 1e9}, {"t", 1e12}, {"p", 1e15}};
  constexpr double most = 1e30;
  auto [number, prefix] = parse_quantity(text, fmt::format("2e9 or 2 G{}", unit));
  for (const std::string& ending : {lower_case(unit) + "s", lower_case(unit)}) {
    if (prefix.ends_with(ending)) prefix.resize(prefix.size() - ending.size());
  }
  const auto factor = factors.find(prefix);
  if (factor == factors.end()) {
    throw UsageError("{:?} has an unknown unit; use k, M, G, T or P, with or without {}", text,
                     unit);
  }
  if (number * factor->second > most) throw UsageError("{:?} is more than the limit of 1e30", text);
  return number * factor->second;
}

std::uint64_t parse_count(std::string_view text) {
  const auto count = to_number(text);
  if (!count) throw UsageError("{:?} is not a whole number from 0 to 2^64 - 1", text);
  return *count;
}

double parse_percent(std::string_view text) {
  if (trim(text) == "0%" || trim(text) == "0") return 0;
  const auto [number, unit] = parse_quantity(text, "5%");
  if (unit != "%") throw UsageError("{:?} is not a percentage; write it like 5%", text);
  if (number >= 1000) throw UsageError("{:?} must be less than 1000%", text);
  return number / 100;
}

Rate parse_rate(std::string_view text) {
  static const std::map<std::string_view, double> small{{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6},
                                                        {"μs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto [number, unit] = parse_quantity(text, "40GB/s");
  if (small.contains(unit)) return {number * small.at(unit), "s"};
  if (unit.ends_with("/s")) {
    const std::string_view amount = trim(text).substr(0, trim(text).size() - 2);
    if (unit.ends_with("b/s")) return {static_cast<double>(parse_size(amount)), "b/s"};
    for (const std::string each : {"flop", "op", "task"}) {
      if (unit.ends_with(each + "/s")) return {parse_amount(amount, each), each + "/s"};
    }
    // Any other unit is a word in lower case, after a prefix as format_rate writes it.
    const std::size_t end = amount.find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1;
    const std::string word(amount.substr(end + (amount.substr(end).starts_with('k') ? 1 : 0)));
    if (word.size() > 1) return {parse_amount(amount, word), word + "/s"};
  }
  throw UsageError("{:?} has {} unit; write it like 40GB/s, 150ns or 2TFLOP/s", text,
                   unit.empty() ? "no" : "an unknown");
}

double round_to_digits(double value, int digits) {
  const double step = std::pow(10, std::floor(std::log10(value)) + 1 - digits);
  return std::round(value / step) * step;
}

std::string format_size(Bytes bytes) {
  static constexpr std::array<std::string_view, 7> prefixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  return format_scaled(static_cast<double>(bytes), 1024, prefixes, "B", false);
}

std::string format_time(Seconds time) {
  return time < Seconds(0.9995) ? fmt::format("{:.3g} ms", time.count() * 1e3)
                                : fmt::format("{:.1f} s", time.count());
}

std::string format_age(Seconds age) {
  const double minutes = age.count() / 60;
  if (minutes < 2) return fmt::format("{:.3g} s", age.count());
  if (minutes < 120) return fmt::format("{:.3g} min", minutes);
  return minutes < 48 * 60 ? fmt::format("{:.2g} h", minutes / 60)
                           : fmt::format("{:.4g} days", std::round(minutes / 144) / 10);
}

std::string format_rate(double value, std::string_view unit) {
  static constexpr std::array<std::string_view, 4> small{"n", "µ", "m", ""};
  static constexpr std::array<std::string_view, 6> prefixes{"", "k", "M", "G", "T", "P"};
  if (unit == "s") return format_scaled(value * 1e9, 1000, small, unit, true);
  return format_scaled(value, 1000, prefixes, unit, true);
}

std::string format_percent(double fraction) {
  return fmt::format("{:.{}f}%", fraction * 100, std::abs(fraction) < 0.0995 ? 1 : 0);
}

std::string format_change(double fraction) {
  return (std::signbit(fraction) ? "" : "+") + format_percent(fraction);
}

}  // namespace cubeprobe
