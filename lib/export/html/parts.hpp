// The pieces that pages are built of. The style sheet gives them their looks.
#pragma once

#include <span>
#include <vector>

#include "lib/export/markup.hpp"

namespace cubeprobe {

// A whole document that loads nothing and runs nothing.
std::string html_page(const std::string& title, const Markup& body);
Markup html_masthead(const std::string& title, const std::string& created_at, const Markup& rest);
// Nothing if it has no content.
Markup html_section(const std::string& title, const std::string& lead, const Markup& content);
// Side by side where there is room. Nothing if there are none.
Markup html_cards(const Markup& cards);
Markup html_card(const std::string& title, const std::string& note, const Markup& content);
// Nothing if it has no items.
Markup html_list(const std::string& style, std::span<const std::string> items);

// `alignment` has an l or an r for each column. A phone leaves out those that are in capitals.
// Nothing if it has no rows.
Markup html_table(std::string_view alignment, std::span<const std::string> headings,
                  const std::vector<std::vector<Markup>>& rows);
inline Markup html_text(std::string_view text) {
  return markup("{}", text);
}
// A status or a verdict, in its colour.
inline Markup html_badge(std::string_view name) {
  return markup(R"(<span class="badge {0}">{0}</span>)", name);
}

}  // namespace cubeprobe
