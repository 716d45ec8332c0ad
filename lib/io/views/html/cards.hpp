// The cards of a page, each with a title, a note and a picture.
#pragma once

#include "lib/io/views/document/chart.hpp"
#include "lib/io/views/html/markup.hpp"

namespace cubeprobe::views {

inline Markup html_card(const std::string& title, const std::string& note, const Markup& content,
                        const std::string& sentence = "") {
  return markup(
      "<figure class=\"card\"><figcaption><h3>{}</h3><span>{}</span>{}</figcaption>{}</figure>\n",
      title, note, sentence.empty() ? Markup{} : markup("<p>{}</p>", sentence), content);
}

Markup chart_card(const Chart& chart);
Markup matrix_card(const MatrixChart& chart);

}  // namespace cubeprobe::views
