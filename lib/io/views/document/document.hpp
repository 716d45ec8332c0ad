// The one model of all output for people. The code in ../layout builds documents, and the terminal,
// HTML and Markdown draw them. A renderer leaves out what it can't draw.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "lib/io/views/document/chart.hpp"
#include "lib/io/views/document/table.hpp"

namespace cubeprobe::views {

// What a document is about, and when that was.
struct Masthead {
  std::string title;
  std::string created_at;
  std::vector<std::string> labels;
  bool in_terminal = false;  // The user of a terminal usually knows what was asked for.
};

// The conclusion, such as "regression", with an optional sentence that explains it.
struct Banner {
  std::string headline;
  std::string sentence;
  Tone tone = Tone::plain;
};

// A paragraph.
struct Text {
  std::string text;
  Tone tone = Tone::plain;
  std::string label;              // Such as "Warning: ". A terminal indents the lines to its end.
  std::vector<std::string> more;  // Further paragraphs under the same label.
  std::string key;                // A name to look up in the docs. A terminal leaves it out.
  bool wraps = true;              // False keeps a path on one line, so that it can be copied.
};

struct List {
  std::vector<Text> items;
};

struct Fact {
  std::string name;
  std::string value;
};

// A small card of facts, or of groups of coloured boxes. Only HTML draws it.
struct Panel {
  struct Box {
    std::string text;
    std::size_t colour = 0;
  };
  struct Boxes {
    std::string caption;
    std::vector<Box> boxes;
  };

  std::string title;
  std::string note;
  std::vector<Fact> facts;
  std::vector<Boxes> groups;
};

using Block = std::variant<Masthead, Banner, Text, List, Table, Chart, MatrixChart, Panel>;

// A section of which nothing is drawn is left out, with its heading.
struct Section {
  std::string heading;
  std::string lead;
  bool in_terminal = false;  // Otherwise a terminal has only a blank line for the heading and lead.
  std::vector<Block> blocks;
  bool folded = false;  // A page shows only the heading until the reader opens it.
};

struct Document {
  std::vector<Section> sections = std::vector<Section>(1);

  void start(Section section = {}) { sections.push_back(std::move(section)); }
  void add(Block block) { sections.back().blocks.push_back(std::move(block)); }
  void append(const Document& more) {
    sections.insert(sections.end(), more.sections.begin(), more.sections.end());
  }
};

}  // namespace cubeprobe::views
