#include "lib/io/views/html/markup.hpp"

#include "lib/base/text.hpp"

namespace cubeprobe::views {

std::string xml_escaped(std::string_view text) {
  // A parser turns a plain line break or tab in an attribute into a blank.
  static const std::map<char, std::string_view> spellings{
      {'&', "&amp;"},  {'<', "&lt;"},  {'>', "&gt;"},  {'"', "&quot;"},
      {'\'', "&#39;"}, {'\t', "&#9;"}, {'\n', "&#10;"}};
  return escaped(without_controls(text), spellings);
}

}  // namespace cubeprobe::views
