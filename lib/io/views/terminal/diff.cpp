#include "lib/io/views/terminal/diff.hpp"

#include "lib/base/text.hpp"
#include "lib/io/views/model/diff.hpp"
#include "lib/io/words/changes.hpp"

namespace cubeprobe::views {

std::string render_diff(const SideBySide& compared, const Style& style) {
  constexpr std::size_t sides_in_a_table = 2;  // Beside the first.
  std::string text;
  for (const std::string& name : side_names(compared))
    text += style.paint(Ink::bold, paragraph("", name));
  if (compared.results.empty()) text += "\nThese reports have no result in common.\n";
  for (std::size_t first = 1; !compared.results.empty() && first < compared.sides.size();
       first += sides_in_a_table) {
    text += "\n" + render_table(ratio_table(compared, first, sides_in_a_table), style);
  }
  text += compared.settings.empty() ? "\nThe settings and hardware are the same.\n"
                                    : "\n" + style.paint(Ink::bold, "What differs") + "\n";
  for (const DifferingSetting& setting : compared.settings) {
    const std::string& name = setting.name;
    const std::vector<std::string> values = words::values_of(setting);
    constexpr std::size_t name_width = 23;
    std::string lead = printable(name);
    if (lead.size() >= name_width) text += paragraph("", std::exchange(lead, {}));
    for (std::size_t side = 0; side < values.size(); ++side) {
      text += paragraph(padded(std::exchange(lead, {}), name_width) + letter_of(side) + ": ",
                        values[side]);
    }
  }
  text += "\n";
  for (const std::string& note : words::notes_on(compared)) text += paragraph("", note);
  return text + style.paint(Ink::faint, paragraph("", diff_legend));
}

}  // namespace cubeprobe::views
