// The cards of a page, each with a title, a note and a picture.
#pragma once

#include "lib/io/views/document/chart.hpp"
#include "lib/io/views/html/markup.hpp"

namespace cubeprobe::views {

inline Markup html_card(const std::string& title, const std::string& note, const Markup& content) {
  return markup(
      "<figure class=\"card\"><figcaption><h3>{}</h3><span>{}</span></figcaption>{}</figure>\n",
      title, note, content);
}

// Draws a chart on as many cards as its curves need.
Markup chart_cards(const Chart& chart);
Markup matrix_card(const MatrixChart& chart);

}  // namespace cubeprobe::views
