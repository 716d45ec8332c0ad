// Colours, paragraphs and bars for a terminal of 80 columns.
#pragma once

#include <string>
#include <string_view>

#include "lib/io/views/document/table.hpp"

namespace cubeprobe::views {

inline constexpr std::size_t terminal_columns = 80;

struct Style {
  bool colour = false;

  [[nodiscard]] std::string paint(Tone tone, std::string_view text) const;
  [[nodiscard]] std::string paint_bars(std::string_view text) const;
};

std::size_t width_of(std::string_view text);
// Trims trailing blanks and adds a newline.
std::string finished_line(std::string line);
std::string padded(const std::string& text, std::size_t width);

// A bar that fills `fraction` of `width` columns, to an eighth of a column.
std::string bar(double fraction, std::size_t width);

// Wraps text at blanks and commas. The first line starts with `lead`; the rest are indented to it.
std::string paragraph(std::string_view lead, std::string_view text);

}  // namespace cubeprobe::views
