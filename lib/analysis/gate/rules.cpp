#include "lib/analysis/gate/rules.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "lib/base/text.hpp"

namespace cubeprobe::gate {
namespace {

bool matches(const std::string& pattern, const std::string& id) {
  return fnmatch(pattern.c_str(), id.c_str(), FNM_CASEFOLD) == 0;
}

template <typename Value, typename Filter>
std::optional<Value> closest_rule(const std::map<std::string, Value>& rules, const std::string& id,
                                  Filter applies) {
  std::optional<Value> found;
  std::size_t longest = 0;
  for (const auto& [pattern, value] : rules) {
    if (!matches(pattern, id) || !applies(value)) continue;
    if (lower_case(pattern) == id) return value;
    if (pattern.size() > longest) std::tie(found, longest) = std::pair(value, pattern.size());
  }
  return found;
}

}  // namespace

double Rules::threshold_of(const Result& result) const {
  return closest_rule(thresholds, result.id, [](double) { return true; }).value_or(0);
}

std::optional<double> Rules::floor_of(const Result& result) const {
  const auto floor = closest_rule(
      floors, result.id, [&](const Rate& rate) { return rate.unit == lower_case(result.unit); });
  return floor ? std::optional(floor->value) : std::nullopt;
}

std::vector<std::string> idle_floors(const Rules& rules, const Report& report) {
  std::vector<std::string> idle;
  for (const auto& floor : rules.floors) {
    const auto applies = [&](const Result& each) {
      return each.figures && matches(floor.first, each.id);
    };
    if (std::ranges::none_of(report.results, applies)) idle.push_back(floor.first);
  }
  return idle;
}

std::vector<std::string> check_patterns(const Rules& rules,
                                        const std::map<std::string, std::string>& units,
                                        std::string_view owner) {
  if (units.empty()) return {};
  const auto unmatched = [&](std::string_view rule, const std::string& pattern) {
    const auto meant = std::ranges::find_if(
        units, [&](const auto& each) { return each.first.ends_with("/" + pattern); });
    return fmt::format("the {} for {:?} matches no result of {}; an id is like {:?}", rule, pattern,
                       owner, (meant == units.end() ? units.begin() : meant)->first);
  };
  const auto units_of = [&](const std::string& pattern) {
    std::map<std::string, std::string> found;
    for (const auto& [id, unit] : units) {
      if (matches(pattern, id)) found[lower_case(unit)] = unit;
    }
    return found;
  };
  for (const auto& [pattern, rate] : rules.floors) {
    const auto found = units_of(pattern);
    if (found.empty()) throw UsageError("{}", unmatched("floor", pattern));
    if (!found.contains(rate.unit)) {
      throw UsageError("the floor for {:?} must be in {}", pattern, found.begin()->second);
    }
  }
  std::vector<std::string> warnings;
  for (const auto& [pattern, threshold] : rules.thresholds) {
    if (units_of(pattern).empty()) warnings.push_back(unmatched("threshold", pattern));
  }
  return warnings;
}

}  // namespace cubeprobe::gate
