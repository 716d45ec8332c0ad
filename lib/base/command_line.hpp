// A command as a list of words, and as a line for a shell.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace cubeprobe {

// Splits `text` into words as a shell would, but runs no commands. Throws UsageError.
std::vector<std::string> split_command(const std::string& text);
// Quotes and joins the words so that a shell reads them back unchanged.
std::string joined_command(std::span<const std::string> words);
bool needs_no_quotes(const std::string& word);

}  // namespace cubeprobe
