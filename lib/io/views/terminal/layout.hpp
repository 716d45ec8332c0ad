// Tables, bars and paragraphs for a terminal of 80 columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/io/views/model/table.hpp"

namespace cubeprobe::views {

inline constexpr std::size_t terminal_columns = 80;

enum class Ink { plain, bold, faint, bars, warning, failure, success };

struct Style {
  bool colour = false;
  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const;
};

// Trims trailing blanks and adds a newline.
std::string finished_line(std::string line);
std::string padded(const std::string& text, std::size_t width);

// A table with no rows gives nothing, and one with no headings has no heading line. If the table
// would be too wide, the long labels of its first column get lines of their own.
std::string render_table(Table table, const Style& style);

// A bar that fills `fraction` of `width` columns, to an eighth of a column.
std::string bar(double fraction, std::size_t width);

// Wraps text at blanks and commas. The first line starts with `lead`; the rest are indented to it.
std::string paragraph(std::string_view lead, std::string_view text);

}  // namespace cubeprobe::views
