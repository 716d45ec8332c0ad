#include "lib/io/views/terminal/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "lib/base/text.hpp"

namespace cubeprobe::views {

std::string Style::paint(Tone tone, std::string_view text) const {
  if (!colour || tone == Tone::plain || text.empty()) return std::string(text);
  constexpr std::array codes{0, 1, 2, 32, 33, 31};
  return fmt::format("\033[{}m{}\033[0m", codes.at(static_cast<std::size_t>(tone)), text);
}

std::string Style::paint_bars(std::string_view text) const {
  return colour ? fmt::format("\033[36m{}\033[0m", text) : std::string(text);
}

// Every character that tables hold is one column wide, so this counts UTF-8's leading bytes.
std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(
      text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }));
}

std::string finished_line(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

std::string padded(const std::string& text, std::size_t width) {
  return text + std::string(width - std::min(width, width_of(text)), ' ');
}

std::string bar(double fraction, std::size_t width) {
  constexpr std::array parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<std::size_t>(
      std::lround(std::clamp(fraction, 0.0, 1.0) * static_cast<double>(width * parts.size())));
  std::string text;
  for (std::size_t i = 0; i < eighths / parts.size(); ++i) text += "█";
  return text + parts.at(eighths % parts.size());
}

std::string paragraph(std::string_view lead, std::string_view text) {
  std::string lines;
  std::string line = printable(lead);
  const std::size_t indent = width_of(line);
  while (!text.empty()) {
    const std::string_view word =
        text.substr(0, std::min(text.find_first_of(" ,"), text.size() - 1) + 1);
    text.remove_prefix(word.size());
    if (word != " " && width_of(line) > indent &&
        width_of(line) + width_of(word) > terminal_columns) {
      lines += finished_line(line);
      line.assign(indent, ' ');
    }
    line += printable(word);
  }
  return lines + finished_line(line);
}

}  // namespace cubeprobe::views
