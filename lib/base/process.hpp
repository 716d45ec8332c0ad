// Running another program and gathering what it prints. Linux only.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "lib/base/system.hpp"

namespace cubeprobe {

// A file in memory, which programs started during its life can read by its path.
class MemoryFile : Immovable {
 public:
  explicit MemoryFile(std::string_view content);
  [[nodiscard]] std::string path() const;

 private:
  FileDescriptor file_;
};

struct Listener {
  // `output` and `errors` get what the program writes, in pieces of any length.
  std::function<void(std::string_view)> output;
  std::function<void(std::string_view)> errors;  // If empty, errors go to this process's stderr.
  std::function<bool()> is_overdue;              // Polled a few times a second.
};

// Runs a program and returns its status as a shell would (128 + N for signal N), or nothing if it
// was overdue and had to be ended. The program has no input, and is sent SIGTERM if this process
// ends first. Throws Unavailable.
std::optional<int> follow_program(std::span<const std::string> words, const Listener& listener);

struct Exit {
  int status = 0;
  std::string output;
};

// Like follow_program, but collects the output and has no deadline.
Exit run_program(std::span<const std::string> words);

// The path of this process's executable.
std::string own_program();

}  // namespace cubeprobe
