#include "lib/io/views/html/markup.hpp"

#include "lib/base/text.hpp"

namespace cubeprobe::views {

std::string xml_escaped(std::string_view text) {
  constexpr std::string_view replacement = "\uFFFD";
  static const auto spellings = [&] {
    // A parser turns a plain line break or tab in an attribute into a blank.
    std::map<char, std::string_view> all{{'&', "&amp;"},  {'<', "&lt;"},   {'>', "&gt;"},
                                         {'"', "&quot;"}, {'\'', "&#39;"}, {'\t', "&#9;"},
                                         {'\n', "&#10;"}, {'\r', "&#13;"}};
    for (char control = 0; control < ' '; ++control) all.emplace(control, replacement);
    return all;
  }();
  std::string written = escaped(text, spellings);
  for (const std::string_view forbidden : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (std::size_t at = 0; (at = written.find(forbidden, at)) != std::string::npos;) {
      written.replace(at, forbidden.size(), replacement);
    }
  }
  return written;
}

}  // namespace cubeprobe::views
