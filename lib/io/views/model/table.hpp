// A table of text, which each view draws in its own way.
#pragma once

#include <string>
#include <vector>

namespace cubeprobe::views {

struct Column {
  enum class Role {
    text,
    number,  // Aligned to the right.
    value,   // The number that the reader came for.
    note,    // Of less interest than the rest.
    status,  // The name of a status, a verdict or a node's health.
    bar,     // Block characters, in a terminal.
  };

  std::string heading;
  Role role = Role::text;
  bool detail = false;  // A phone's screen leaves it out.

  [[nodiscard]] bool right_aligned() const { return role == Role::number || role == Role::value; }
};
using Role = Column::Role;

// A row with one cell is a caption. Any other may have fewer cells than there are columns.
using Row = std::vector<std::string>;

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::string title;
};

}  // namespace cubeprobe::views
