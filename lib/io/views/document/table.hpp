// A table of text.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cubeprobe::views {

// How a text is stressed. Each renderer has its own colours or marks for these.
enum class Tone { plain, strong, faint, good, warning, bad };

// An estimate with its interval, on an axis from -1 to 1.
struct Interval {
  double low = 0;
  double middle = 0;
  double high = 0;
  Tone tone = Tone::plain;
};

struct Cell {
  // NOLINTBEGIN(google-explicit-constructor): most cells are only text.
  Cell(const char* words = "") : text(words) {}
  Cell(std::string words, Tone stress = Tone::plain) : text(std::move(words)), tone(stress) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
  Tone tone = Tone::plain;
  std::optional<double> bar;  // A length from 0 to 1, drawn in place of the text.
  std::optional<Interval> interval;
  std::string narrow_text;  // Shown under the text where the columns of details are hidden.
};

struct Column {
  enum class Role {
    text,
    number,  // Aligned to the right.
    value,   // The number that the reader came for.
    note,    // Of less interest than the rest.
    prose,   // Wrapped to the room that is left. It must be the last column.
  };

  std::string heading;
  Role role = Role::text;
  bool detail = false;  // It is left out if there is too little room.

  [[nodiscard]] bool right_aligned() const { return role == Role::number || role == Role::value; }
};
using Role = Column::Role;

// A row with one cell is a caption, and one whose first cell is empty continues the row above. A
// row may have fewer cells than there are columns.
using Row = std::vector<Cell>;

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::string title;
  bool folded = false;  // Only the title shows until the reader opens it. A terminal leaves it out.
  bool tiles = false;   // Each row is a name, a figure and a note, and may be drawn as a tile.
};

}  // namespace cubeprobe::views
