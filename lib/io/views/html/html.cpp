#include "lib/io/views/html/html.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "lib/base/text.hpp"
#include "lib/io/views/html/cards.hpp"
#include "lib/io/views/html/style.hpp"

namespace cubeprobe::views {
namespace {

const char* class_of(Tone tone) {
  return std::array{"plain", "strong", "faint", "good", "warning", "bad"}.at(
      static_cast<std::size_t>(tone));
}

// Empty if the content is.
Markup wrapped(const char* tag, const char* style, const Markup& content) {
  return content.empty() ? content : markup("<{0} class=\"{1}\">{2}</{0}>\n", tag, style, content);
}

Markup html_of(const Masthead& masthead) {
  Markup labels;
  for (const std::string& label : masthead.labels) labels += markup("<li>{}</li>", label);
  return markup(
      "<header>\n<p class=\"about\"><span class=\"brand\">cubeprobe</span> · {} {} UTC</p>\n"
      "<h1>{}</h1>\n{}</header>\n",
      masthead.created_at.substr(0, 10), masthead.created_at.substr(11, 5), masthead.title,
      wrapped("ul", "chips", labels));
}

Markup html_of(const Banner& banner) {
  return markup("<div class=\"card banner {}\"><strong>{}</strong><p>{}</p></div>\n",
                class_of(banner.tone), banner.headline, banner.sentence);
}

Markup html_of(const Text& text) {
  return wrapped("p", class_of(text.tone), markup("{}{}", text.label, text.text));
}

Markup html_of(const List& list) {
  Markup items;
  for (const Text& item : list.items) {
    Markup body;
    if (const std::string_view label = trim(item.label); !label.empty())
      body += markup(R"(<span class="badge">{}</span> )", label.substr(0, label.rfind(':')));
    body += markup(item.more.empty() ? "{}" : "<b>{}</b>", item.text);
    if (!item.key.empty()) body += markup(" <code>{}</code>", item.key);
    for (const std::string& more : item.more) body += markup("<p>{}</p>", more);
    items += wrapped("li", class_of(item.tone), body);
  }
  return wrapped("ul", "remarks", items);
}

Markup interval_picture(const Interval& interval) {
  const auto across = [](double value) { return 70 + 66 * std::clamp(value, -1.0, 1.0); };
  return markup(R"(<svg class="interval {}" viewBox="0 0 140 16" aria-hidden="true">)"
                R"(<path class="boundary" d="M70 0V16"/><path d="M{:.1f} 8H{:.1f}"/>)"
                R"(<circle cx="{:.1f}" cy="8" r="4"/></svg>)",
                class_of(interval.tone), across(interval.low), across(interval.high),
                across(interval.middle));
}

std::string class_of(const Column& column) {
  return fmt::format("{}{}", column.right_aligned() ? "right" : "left",
                     column.detail ? " wide" : "");
}

Markup cell_html(const Cell& cell, const Column& column) {
  Markup content = markup(column.role == Role::value ? "<b>{}</b>" : "{}", cell.text);
  if (cell.tone != Tone::plain)
    content = markup(R"(<span class="badge {}">{}</span>)", class_of(cell.tone), content);
  if (!cell.narrow_text.empty()) content += markup("<small>{}</small>", cell.narrow_text);
  if (cell.interval) content += interval_picture(*cell.interval);
  return markup(R"(<td class="{}">{}</td>)", class_of(column), content);
}

Markup tiles_html(const Table& table) {
  Markup tiles;
  for (const Row& row : table.rows) {
    const std::string& figure = row[1].text;
    const std::size_t unit = std::min(figure.find(' '), figure.size());
    tiles += html_card(row[0].text, "",
                       markup("<b>{}</b><span>{}</span><p>{}</p>", figure.substr(0, unit),
                              figure.substr(unit), row[2].text));
  }
  return wrapped("div", "tiles", tiles);
}

Markup html_of(const Table& table) {
  if (table.rows.empty()) return {};
  if (table.tiles) return tiles_html(table);
  Markup head;
  if (!std::ranges::all_of(table.columns, &std::string::empty, &Column::heading)) {
    for (const Column& column : table.columns)
      head += markup(R"(<th class="{}">{}</th>)", class_of(column), column.heading);
  }
  Markup body;
  for (const Row& row : table.rows) {
    Markup cells;
    for (std::size_t at = 0; at < row.size(); ++at) cells += cell_html(row[at], table.columns[at]);
    body +=
        markup(row[0].text.empty() ? "<tr class=\"continued\">{}</tr>\n" : "<tr>{}</tr>\n", cells);
  }
  Markup card =
      wrapped("div", "card scroll",
              markup("<table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table>", head, body));
  if (table.title.empty()) return card;
  return markup("<details{}><summary>{}</summary>\n{}</details>\n", table.folded ? "" : " open",
                table.title, card);
}

Markup html_of(const Chart& chart) {
  return chart_card(chart);
}

Markup html_of(const MatrixChart& chart) {
  return matrix_card(chart);
}

Markup html_of(const Panel& panel) {
  Markup facts;
  for (const auto& [name, value] : panel.facts)
    facts += markup("<dt>{}</dt><dd>{}</dd>", name, value);
  Markup content = wrapped("dl", "facts", facts);
  for (const auto& [caption, boxes] : panel.groups) {
    Markup items;
    for (const auto& [text, colour] : boxes)
      items += markup(R"(<li class="c{}">{}</li>)", colour % plot_colours, text);
    content +=
        wrapped("div", "group", markup("<p>{}</p>{}", caption, wrapped("ul", "boxes", items)));
  }
  return content.empty() ? content : html_card(panel.title, panel.note, content);
}

bool is_small_card(const Block& block) {
  if (const Chart* const chart = std::get_if<Chart>(&block)) return !chart->wide;
  return std::holds_alternative<MatrixChart>(block) || std::holds_alternative<Panel>(block);
}

// Consecutive small cards share a grid.
Markup section_html(const Section& section) {
  Markup body;
  Markup cards;
  for (const Block& block : section.blocks) {
    const Markup drawn = std::visit([](const auto& each) { return html_of(each); }, block);
    if (is_small_card(block)) {
      cards += drawn;
    } else {
      body += wrapped("div", "cards", std::exchange(cards, {}));
      body += drawn;
    }
  }
  body += wrapped("div", "cards", cards);
  if (body.empty()) return body;
  if (section.heading.empty()) return markup("<section>\n{}</section>\n", body);
  const Markup heading = markup("<h2>{}</h2>", section.heading);
  const Markup lead = wrapped("p", "lead", markup("{}", section.lead));
  if (!section.folded) return markup("<section>\n{}\n{}{}</section>\n", heading, lead, body);
  return markup("<details class=\"section\">\n<summary>{}</summary>\n{}{}</details>\n", heading,
                lead, body);
}

}  // namespace

std::string html_page(const Document& document) {
  std::string title;
  Markup body;
  for (const Section& section : document.sections) {
    for (const Block& block : section.blocks) {
      if (const auto* const masthead = std::get_if<Masthead>(&block)) title = masthead->title;
    }
    body += section_html(section);
  }
  return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{} · cubeprobe</title>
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

}  // namespace cubeprobe::views
