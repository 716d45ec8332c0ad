// Splitting and matching the words that users type and that the kernel's files hold.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

namespace cubeprobe {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
// With its first letter in upper case.
std::string capitalized(std::string text);
// The trimmed parts, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
// The trimmed lines of a user's file, with any kind of line end. A byte-order mark is dropped.
std::vector<std::string> lines_of(std::string_view text);
// Nothing unless the whole trimmed text is a decimal number.
std::optional<std::uint64_t> to_number(std::string_view text);
// The rest of the first line that starts with the word `key`, in a table such as /proc/meminfo.
std::optional<std::string> table_value(std::string_view table, std::string_view key);
// Likewise, for a line that gives a size as "1024 kB", which the kernel means as KiB.
std::optional<std::uint64_t> bytes_in_table(std::string_view table, std::string_view key);

// Replaces each character that a terminal would obey with U+FFFD. Tabs and line feeds stay, for a
// file format to quote.
std::string without_controls(std::string_view text);
// Replaces control characters with blanks, so the text can't break a line or move the cursor, and
// breaks up what a CI runner would take for a command.
std::string printable(std::string_view text);
// Replaces each character that is a key of `spellings` with its value.
std::string escaped(std::string_view text, const std::map<char, std::string_view>& spellings);

// Sixteen hexadecimal digits that, unlike std::hash, are the same in every build.
std::string stable_hash(std::string_view text);

// "a, b, c, and 5 more", if there are more than `most`.
std::string some_of(std::span<const std::string> names, std::size_t most);
// "1 CPU", "2 CPUs".
std::string counted(std::uint64_t count, std::string_view noun);

// The known name that `word` is probably a typo of.
std::optional<std::string> near_miss(std::string_view word, std::span<const std::string> known);
// The name in `known` that `word` spells in any letter case. Otherwise throws a UsageError that
// says `what` was expected.
std::string pick_name(std::string_view word, std::span<const std::string> known,
                      std::string_view what);

template <typename Range>
std::string joined(const Range& items, std::string_view separator = ", ") {
  return fmt::to_string(fmt::join(items, separator));
}

}  // namespace cubeprobe
