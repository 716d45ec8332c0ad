#include "app/config/gate.hpp"

#include "app/config/values.hpp"

namespace cubeprobe::app {

void add_threshold(Gate& gate, std::string_view text) {
  const std::vector<std::string> sides = split(text, '=');
  if (sides.size() > 2 || sides.front().empty()) {
    throw UsageError("{:?} is not like 5% or cpu/launch/*=50%", text);
  }
  const std::string pattern = sides.size() == 2 ? sides.front() : "*";
  gate.rules.thresholds[pattern] = parse_percent(sides.back());
  gate.has_general_threshold |= pattern == "*";
}

std::string parse_own_name(std::string_view text) {
  return escaped(parse_text(text), {{'/', "-"}});
}

void add_metric(Gate& gate, std::string_view text) {
  const std::vector<std::string> sides = split(text, '=');
  if (sides.size() != 2 || sides.front().empty())
    throw UsageError("{:?} is not like jacobi=1.5s or ingest=40kop/s", text);
  const std::string name = parse_own_name(sides.front());
  Rate rate = parse_rate(sides.back());
  if (rate.unit == "b/s") rate.unit = "B/s";
  if (rate.unit == "flop/s") rate.unit = "FLOP/s";
  if (!gate.metrics.emplace(name, rate).second)
    throw UsageError("{:?} is given twice; give the median of its runs", name);
}

void add_floor(gate::Rules& rules, std::string_view text) {
  const std::vector<std::string> sides = split(text, '=');
  if (sides.size() != 2 || sides.front().empty()) {
    throw UsageError("{:?} is not like cpu/bandwidth/read=40GB/s", text);
  }
  rules.floors[sides.front()] = parse_rate(sides.back());
}

double parse_drop(std::string_view text) {
  const double drop = parse_percent(text);
  if (drop <= 0 || drop >= 1) throw UsageError("{:?} must lie between 0% and 100%", text);
  return drop;
}

std::set<gate::Verdict> parse_allowed(std::string_view text) {
  const std::vector<std::string> allowable{"inconclusive", "not-comparable"};
  std::set<gate::Verdict> allowed;
  for (const std::string& word : split(text, ',')) {
    allowed.insert(parse_choice<gate::Verdict>(pick_name(word, allowable, "verdict to allow"),
                                               gate::verdict_names, "verdict"));
  }
  return allowed;
}

std::size_t parse_count_within(std::string_view text, std::size_t least, std::size_t most) {
  const auto count = to_number(text);
  if (!count || *count < least || *count > most) {
    throw UsageError("{:?} is not a whole number from {} to {}", text, least, most);
  }
  return *count;
}

Seconds parse_pause(std::string_view text) {
  const std::string bare = lower_case(trim(text));
  const bool zero = bare.starts_with('0') && bare.find_first_of("123456789") == std::string::npos;
  return zero ? Seconds{} : parse_time(text);
}

}  // namespace cubeprobe::app
