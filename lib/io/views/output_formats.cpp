#include "lib/io/views/output_formats.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/io/formats/diff.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/io/formats/saved.hpp"
#include "lib/io/views/html/sections.hpp"
#include "lib/io/views/trackers.hpp"

namespace cubeprobe::views {

std::string render_json(const ExportInput& input) {
  return formats::saved_text(input.reports, input.comparison);
}

std::span<const Format> all_formats() {
  static const std::vector<Format> formats{
      {"json", ".json", {render_json}, {formats::fleet_json}, {formats::diff_json}},
      {"html", ".html", {render_html}, {fleet_html}, {diff_html}},
      {"prometheus", ".prom", {render_prometheus}, {fleet_prometheus}},
      {"junit", ".xml", {render_junit}},
      {"markdown", ".md", {render_markdown}, {}, {diff_markdown}},
      {"csv", ".csv", {render_csv}, {}, {diff_csv}},
      {"bencher", "", {render_bencher<0>, tracker_omissions}},
      {"bencher-v1", "", {render_bencher<1>, tracker_omissions}},
      {"github-benchmark", "", {render_github_benchmark<true>, github_benchmark_omissions<true>}},
      {"github-benchmark-smaller",
       "",
       {render_github_benchmark<false>, github_benchmark_omissions<false>}},
      {"hostlist", ".hosts", {}, {fleet_hostlist, hostlist_omissions}}};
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
