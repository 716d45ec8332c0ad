#include "lib/io/views/html/parts.hpp"

#include "lib/io/views/html/style.hpp"

namespace cubeprobe::views {

std::string html_page(const std::string& title, const Markup& body) {
  return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style>
</head>
<body>
<main>
{}</main>
</body>
</html>
)",
                title, Markup{std::string(html_style)}, body)
      .source;
}

Markup html_masthead(const std::string& title, const std::string& created_at, const Markup& rest) {
  return markup(
      "<header>\n<p class=\"about\"><span class=\"brand\">cubeprobe</span> · {} {} UTC</p>\n"
      "<h1>{}</h1>\n{}</header>\n",
      created_at.substr(0, 10), created_at.substr(11, 5), title, rest);
}

Markup html_section(const std::string& title, const std::string& lead, const Markup& content) {
  if (content.empty()) return {};
  return markup("<section>\n<h2>{}</h2>\n<p class=\"lead\">{}</p>\n{}</section>\n", title, lead,
                content);
}

Markup html_cards(const Markup& cards) {
  return cards.empty() ? Markup{} : markup("<div class=\"cards\">\n{}</div>\n", cards);
}

Markup html_card(const std::string& title, const std::string& note, const Markup& content) {
  return markup(
      "<figure class=\"card\"><figcaption><h3>{}</h3><span>{}</span></figcaption>{}</figure>\n",
      title, note, content);
}

Markup html_list(const std::string& style, std::span<const std::string> items) {
  Markup list;
  for (const std::string& item : items) list += markup("<li>{}</li>\n", item);
  return list.empty() ? list : markup("<ul class=\"{}\">\n{}</ul>\n", style, list);
}

Markup html_table(const Table& table,
                  const std::function<Markup(std::size_t row, std::size_t column)>& addition) {
  if (table.rows.empty()) return {};
  const auto style = [](const Column& column) {
    return fmt::format("{}{}", column.right_aligned() ? "right" : "left",
                       column.detail ? " wide" : "");
  };
  Markup head;
  for (const Column& column : table.columns)
    head += markup(R"(<th class="{}">{}</th>)", style(column), column.heading);
  Markup body;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    body += markup("<tr>");
    for (std::size_t at = 0; at < table.rows[row].size(); ++at) {
      const Role role = table.columns[at].role;
      const char* const plain = role == Role::value ? "<b>{}</b>" : "{}";
      Markup cell = markup(role == Role::status ? R"(<span class="badge {0}">{0}</span>)" : plain,
                           table.rows[row][at]);
      if (addition) cell += addition(row, at);
      body += markup(R"(<td class="{}">{}</td>)", style(table.columns[at]), cell);
    }
    body += markup("</tr>\n");
  }
  return markup(
      "<div class=\"card "
      "scroll\"><table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>\n",
      head, body);
}

}  // namespace cubeprobe::views
