// The pieces that pages are built of. The style sheet gives them their looks.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lib/io/views/html/markup.hpp"
#include "lib/io/views/model/table.hpp"

namespace cubeprobe::views {

// A whole document that loads nothing and runs nothing.
std::string html_page(const std::string& title, const Markup& body);
Markup html_masthead(const std::string& title, const std::string& created_at, const Markup& rest);
// Sections, card grids, lists and tables come out empty if they have no content.
Markup html_section(const std::string& title, const std::string& lead, const Markup& content);
Markup html_cards(const Markup& cards);
Markup html_card(const std::string& title, const std::string& note, const Markup& content);
Markup html_list(const std::string& style, std::span<const std::string> items);

// `addition` gives any markup to append to a cell's text.
Markup html_table(const Table& table,
                  const std::function<Markup(std::size_t row, std::size_t column)>& addition = {});

}  // namespace cubeprobe::views
