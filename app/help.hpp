// The texts of --help and --help-all.
#pragma once

#include <string>

#include "app/command_table.hpp"

namespace cubeprobe::app {

// `command` is its full name, such as "cache show", or empty for the program itself. Without
// `whole`, it has only the options that most people use.
std::string help_text(const std::string& command, bool whole);

// The commands under the questions that they answer, and how the similar ones differ.
std::string command_overview();
// "sweep [OPTION]...".
std::string usage_of(const Command& command);
// The values that --probe and --output take, where those are among `shown`.
std::string value_lists(const Command& command, std::span<const Parameter> shown);

}  // namespace cubeprobe::app
