#include "lib/io/views/output_formats.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/io/formats/diff.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/io/formats/saved.hpp"
#include "lib/io/views/html/html.hpp"
#include "lib/io/views/markdown.hpp"

namespace cubeprobe::views {

bool Format::has(Topic topic) const {
  return std::array{reports != nullptr, fleet != nullptr, diff != nullptr}.at(
      static_cast<std::size_t>(topic));
}

Rendered Format::render(const Answer& answer) const {
  if (const auto* const input = std::get_if<ExportInput>(&answer)) return reports(*input);
  if (const auto* const compared = std::get_if<SideBySide>(&answer)) return diff(*compared);
  return fleet(std::get<fleet::Fleet>(answer));
}

Document document_of(const Answer& answer, Room room) {
  return std::visit([&](const auto& each) { return document_of(each, room); }, answer);
}

std::span<const Format> all_formats() {
  const auto html = [](const auto& answer) {
    return Rendered{html_page(document_of(answer, Room::page))};
  };
  const auto markdown = [](const auto& answer) {
    return Rendered{markdown_text(document_of(answer, Room::text))};
  };
  static const std::vector<Format> formats{
      {"json", ".json",
       [](const ExportInput& in) {
         return Rendered{formats::saved_text(in.reports, in.comparison)};
       },
       [](const fleet::Fleet& in) { return Rendered{formats::fleet_json(in)}; },
       [](const SideBySide& in) { return Rendered{formats::diff_json(in)}; }},
      {"html", ".html", html, html, html},
      {"prometheus", ".prom", render_prometheus, fleet_prometheus},
      {"junit", ".xml", render_junit},
      {"markdown", ".md", markdown, markdown, markdown},
      {"csv", ".csv", render_csv, nullptr, diff_csv},
      {"bencher", "", [](const ExportInput& in) { return render_bencher(in, 0); }},
      {"bencher-v1", "", [](const ExportInput& in) { return render_bencher(in, 1); }},
      {"github-benchmark", "",
       [](const ExportInput& in) { return render_github_benchmark(in, true); }},
      {"github-benchmark-smaller", "",
       [](const ExportInput& in) { return render_github_benchmark(in, false); }},
      {"hostlist", ".hosts", nullptr, fleet_hostlist}};
  return formats;
}

std::vector<std::string> format_names(std::optional<Topic> topic) {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) {
    if (!topic || format.has(*topic)) names.push_back(format.name);
  }
  return names;
}

const Format& format_named(std::string_view name) {
  return *std::ranges::find(all_formats(), pick_name(name, format_names(), "format"),
                            &Format::name);
}

}  // namespace cubeprobe::views
