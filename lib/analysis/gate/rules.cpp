#include "lib/analysis/gate/rules.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "lib/base/text.hpp"

namespace cubeprobe::gate {
namespace {

bool matches(const std::string& pattern, const ResultId& id) {
  return fnmatch(pattern.c_str(), id.text().c_str(), FNM_CASEFOLD) == 0;
}

template <typename Value, typename Filter>
std::optional<Value> closest_rule(const std::map<std::string, Value>& rules, const ResultId& id,
                                  Filter applies) {
  std::optional<Value> found;
  std::size_t longest = 0;
  for (const auto& [pattern, value] : rules) {
    if (!matches(pattern, id) || !applies(value)) continue;
    if (lower_case(pattern) == id.text()) return value;
    if (pattern.size() > longest) std::tie(found, longest) = std::pair(value, pattern.size());
  }
  return found;
}

}  // namespace

double Rules::threshold_of(const ResultId& id) const {
  return closest_rule(thresholds, id, [](double) { return true; }).value_or(0);
}

std::optional<double> Rules::floor_of(const Quantity& result) const {
  const auto floor = closest_rule(
      floors, result.id, [&](const Rate& rate) { return rate.unit == lower_case(result.unit); });
  return floor ? std::optional(floor->value) : std::nullopt;
}

bool Rules::is_too_coarse(const ResultId& id, double detectable) const {
  constexpr double rounding = 1.001;
  return must_detect && detectable > std::max(*must_detect, threshold_of(id)) * rounding;
}

std::vector<std::string> idle_floors(const Rules& rules, const Run& run) {
  std::vector<std::string> idle;
  for (const auto& floor : rules.floors) {
    const auto applies = [&](const Observation& each) {
      const bool is_absent = each.no_figure && !each.no_figure->obstructed();
      return !is_absent && matches(floor.first, each.id);
    };
    if (std::ranges::none_of(run.results, applies)) idle.push_back(floor.first);
  }
  return idle;
}

std::vector<std::string> check_patterns(const Rules& rules, const ResultUnits& units,
                                        std::string_view owner) {
  if (units.empty()) return {};
  const auto unmatched = [&](std::string_view rule, const std::string& pattern) {
    const auto meant = std::ranges::find_if(
        units, [&](const auto& each) { return each.first.text().ends_with("/" + pattern); });
    return fmt::format("the {} for {:?} matches no result of {}; an id is like {:?}", rule, pattern,
                       owner, (meant == units.end() ? units.begin() : meant)->first.text());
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
