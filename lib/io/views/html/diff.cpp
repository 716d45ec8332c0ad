// The HTML page of reports that are set side by side.
#include "lib/io/views/model/diff.hpp"

#include "lib/base/text.hpp"
#include "lib/io/views/html/plot.hpp"
#include "lib/io/views/html/sections.hpp"
#include "lib/io/words/changes.hpp"

namespace cubeprobe::views {

std::string diff_html(const SideBySide& compared) {
  const std::string title = counted(compared.sides.size(), "report") + " side by side";
  std::string latest;
  for (const Side& side : compared.sides)
    latest = std::max(latest, newest(side.reports).created_at);
  Markup body = html_masthead(title, latest, html_list("chips", side_names(compared)));
  Markup results = html_table(ratio_table(compared, 1, compared.sides.size()));
  body += html_section("Results", diff_legend,
                       results += html_list("remarks notes", words::notes_on(compared)));
  body += html_section("What differs", "", html_table(settings_table(compared)));
  Markup cards;
  for (const Chart& chart : overlaid_charts(compared)) cards += chart_cards(chart, plot_colours);
  body += html_section("Curves", "", html_cards(cards));
  return html_page(title + " · cubeprobe", body);
}

}  // namespace cubeprobe::views
