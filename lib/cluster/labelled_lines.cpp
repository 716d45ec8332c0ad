#include "lib/cluster/labelled_lines.hpp"

#include <optional>
#include <utility>

#include "lib/base/text.hpp"
#include "lib/base/units.hpp"

namespace cubeprobe::cluster {
namespace {

// Output that never ends a line must not fill memory.
constexpr std::size_t longest_line = mib;

struct RankTag {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string label;
};

std::optional<RankTag> first_rank_tag(std::string_view text) {
  constexpr std::size_t length = std::string_view("]<stdout>:").size();
  for (std::size_t close = 0; (close = text.find("]<std", close)) != std::string_view::npos;
       ++close) {
    const std::string_view tail = text.substr(close, length);
    if (tail != "]<stdout>:" && tail != "]<stderr>:") continue;
    const std::size_t open = text.rfind('[', close);
    if (open == std::string_view::npos) continue;
    return RankTag{open, close + length, std::string(text.substr(open, close - open + 1))};
  }
  return std::nullopt;
}

LabelledLine with_prefix_label(std::string_view line) {
  line = trim(line);
  const std::size_t end = line.find_first_of(": ");
  if (end == std::string_view::npos || !line.substr(end).starts_with(": ")) {
    return {"", std::string(line)};
  }
  return {std::string(line.substr(0, end)), std::string(line.substr(end + 2))};
}

}  // namespace

void LabelledLines::add(std::string_view bytes) {
  for (const char c : bytes) {
    if (c != '\n') line_ += c;
    if (c == '\n' || line_.size() >= longest_line) take_line(std::exchange(line_, {}));
  }
}

void LabelledLines::finish() {
  if (!line_.empty()) take_line(std::exchange(line_, {}));
  for (const auto& [label, text] : std::exchange(unfinished_, {})) reader_({label, text});
}

void LabelledLines::take_line(std::string_view line) {
  std::optional<RankTag> tag = first_rank_tag(line);
  if (!tag || tag->begin > 0)
    reader_(with_prefix_label(line.substr(0, tag ? tag->begin : line.size())));
  while (tag) {
    line.remove_prefix(tag->end);
    const std::string label = std::move(tag->label);
    tag = first_rank_tag(line);
    std::string& text = unfinished_[label];
    text += line.substr(0, tag ? tag->begin : line.size());
    if (tag && text.size() < longest_line) continue;
    reader_({label, std::string(trim(text))});
    unfinished_.erase(label);
  }
}

}  // namespace cubeprobe::cluster
