// What each command's --help leads with.
#pragma once

#include <string>
#include <vector>

namespace cubeprobe::app {

struct Examples {
  std::vector<std::string> usual_flags;  // The others are shown only by --help-all.
  std::string text;
};

// `command` is its full name, or empty for the program itself. A subcommand that has no examples of
// its own gets its parent's.
const Examples& examples_of(const std::string& command);

}  // namespace cubeprobe::app
