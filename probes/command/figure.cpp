#include "probes/command/figure.hpp"

#include <ranges>
#include <regex>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "lib/base/units.hpp"

namespace cubeprobe::probes::command {

struct FigurePattern::Compiled {
  std::regex expression;
};

FigurePattern::FigurePattern(const std::string& expression, Kind kind) : kind_(kind) {
  constexpr std::size_t longest_expression = 1000;
  if (expression.size() > longest_expression)
    throw UsageError("it may have {} characters", longest_expression);
  try {
    compiled_ = std::make_shared<const Compiled>(Compiled{std::regex(expression)});
  } catch (const std::regex_error& error) {
    throw UsageError("{:?} is not a regular expression: {}", expression, error.what());
  }
}

std::optional<double> FigurePattern::find_in(std::string_view output) const {
  // std::regex recurses for each character, so a longer line could overflow the stack.
  constexpr std::size_t longest_line = 4 * kib;
  // A progress bar ends its lines with carriage returns.
  const std::vector<std::string> lines = split(escaped(output, {{'\r', "\n"}}), '\n');
  for (const std::string& line : lines | std::views::reverse) {
    if (line.size() > longest_line) continue;
    std::optional<std::string> text;
    for (std::sregex_iterator match(line.begin(), line.end(), compiled_->expression), end;
         match != end; ++match) {
      if (!match->str().empty()) text = match->str(match->size() > 1 ? 1 : 0);
    }
    if (text) return kind_ == Kind::time ? parse_seconds(*text).count() : parse_amount(*text, "op");
  }
  return std::nullopt;
}

}  // namespace cubeprobe::probes::command
