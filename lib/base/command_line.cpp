#include "lib/base/command_line.hpp"

#include <algorithm>

#include <wordexp.h>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {

std::vector<std::string> split_command(const std::string& text) {
  wordexp_t found{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): options are read before any thread starts.
  if (wordexp(text.c_str(), &found, WRDE_NOCMD) != 0) {
    throw UsageError(
        "it is not one simple command; close its quotes, quote any braces, and put pipes and "
        "redirections in a script");
  }
  std::vector<std::string> words(found.we_wordv, found.we_wordv + found.we_wordc);
  wordfree(&found);
  if (words.empty()) throw UsageError("it is empty");
  return words;
}

std::string joined_command(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    quoted.push_back(needs_no_quotes(word) ? word : "'" + escaped(word, {{'\'', R"('\'')"}}) + "'");
  }
  return joined(quoted, " ");
}

bool needs_no_quotes(const std::string& word) {
  return !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-+=:,@").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

}  // namespace cubeprobe
