#include "lib/base/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

// Insertions, deletions, replacements and swaps of neighbours, each counted once.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<std::size_t>> cost(from.size() + 1,
                                             std::vector<std::size_t>(to.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      cost[i][j] = std::min({replace, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

// Tabs and line feeds stay.
std::string with_controls_as(std::string_view replacement, std::string_view text) {
  using namespace std::string_view_literals;
  // The first and last character of each range, in UTF-8.
  // NOLINTBEGIN(misc-misleading-bidirectional)
  static constexpr std::array ranges{
      std::pair("\x00"sv, "\x08"sv),
      std::pair("\x0b"sv, "\x1f"sv),
      std::pair("\x7f"sv, "\x7f"sv),
      std::pair("\xc2\x80"sv, "\xc2\x9f"sv),           // The C1 controls.
      std::pair("\xe2\x80\xa8"sv, "\xe2\x80\xae"sv),   // Line separators, and text direction.
      std::pair("\xe2\x81\xa6"sv, "\xe2\x81\xa9"sv),   // Text direction.
      std::pair("\xef\xbf\xbe"sv, "\xef\xbf\xbf"sv)};  // XML forbids these.
  // NOLINTEND(misc-misleading-bidirectional)
  const auto comes_next = [&](const auto& range) {
    const std::string_view bytes = text.substr(0, range.first.size());
    return bytes.size() == range.first.size() && bytes >= range.first && bytes <= range.second;
  };
  std::string shown;
  while (!text.empty()) {
    const bool is_plain = text.front() >= ' ' && text.front() <= '~';
    const auto* const range = is_plain ? ranges.end() : std::ranges::find_if(ranges, comes_next);
    shown += range == ranges.end() ? text.substr(0, 1) : replacement;
    text.remove_prefix(range == ranges.end() ? 1 : range->first.size());
  }
  return shown;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string capitalized(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    parts.emplace_back(trim(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return parts;
}

std::vector<std::string> lines_of(std::string_view text) {
  if (constexpr std::string_view mark = "\uFEFF"; text.starts_with(mark))
    text.remove_prefix(mark.size());
  return split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
}

std::optional<std::uint64_t> to_number(std::string_view text) {
  text = trim(text);
  const char* const last = std::to_address(text.end());
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  if (error != std::errc{} || end != last) return std::nullopt;
  return number;
}

std::optional<std::string> table_value(std::string_view table, std::string_view key) {
  for (const std::string& line : split(table, '\n')) {
    if (!line.starts_with(key)) continue;
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    if (value != key.size() && value != std::string::npos) return line.substr(value);
  }
  return std::nullopt;
}

std::optional<std::uint64_t> bytes_in_table(std::string_view table, std::string_view key) {
  const auto kibibytes = to_number(split(table_value(table, key).value_or(""), ' ').front());
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

std::string without_controls(std::string_view text) {
  return with_controls_as("\uFFFD", text);
}

std::string printable(std::string_view text) {
  std::string shown = with_controls_as(" ", text);
  std::ranges::replace_if(shown, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  for (std::size_t at = 0; at < shown.size(); ++at) {
    // A CI runner obeys "::error::" or "##[error]" in a job's log. A line may break at any blank.
    const std::string_view rest = std::string_view(shown).substr(at);
    const bool starts_word = at == 0 || shown[at - 1] == ' ';
    if ((starts_word && rest.starts_with("::")) || rest.starts_with("##[") ||
        rest.starts_with("##vso[")) {
      shown.insert(at + 1, " ");
    }
  }
  return shown;
}

std::string escaped(std::string_view text, const std::map<char, std::string_view>& spellings) {
  std::string written;
  for (const char& c : text) {
    const auto spelling = spellings.find(c);
    written += spelling == spellings.end() ? std::string_view(&c, 1) : spelling->second;
  }
  return written;
}

std::string stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string some_of(std::span<const std::string> names, std::size_t most) {
  if (names.size() <= most) return joined(names);
  return fmt::format("{}, and {} more", joined(names.first(most - 1)), names.size() - most + 1);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::string> near_miss(std::string_view word, std::span<const std::string> known) {
  constexpr std::size_t longest_word = 64;
  const std::string typed = lower_case(word.substr(0, longest_word));
  std::optional<std::string> nearest;
  std::size_t least = 2 + typed.size() / 5;
  for (const std::string& name : known) {
    const std::size_t distance = edit_distance(typed, name);
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  if (nearest || typed.size() < 3) return nearest;
  const auto stem = std::ranges::find_if(known, [&](const std::string& name) {
    return name.starts_with(typed) || typed.starts_with(name);
  });
  return stem == known.end() ? std::nullopt : std::optional(*stem);
}

std::string pick_name(std::string_view word, std::span<const std::string> known,
                      std::string_view what) {
  std::string name = lower_case(trim(word));
  if (std::ranges::find(known, name) != known.end()) return name;
  const auto meant = near_miss(name, known);
  throw UsageError(
      "unknown {} {:?}; {}", what, word,
      meant ? fmt::format("did you mean \"{}\"?", *meant) : fmt::format("use {}", joined(known)));
}

}  // namespace cubeprobe
