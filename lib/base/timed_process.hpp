// Times one run of a user's program, and leaves nothing of it running.
#pragma once

#include "lib/base/repeated_input.hpp"

namespace cubeprobe {

struct TimedProcessOptions {
  Seconds limit{};
  std::function<bool()> prepare;  // As for Child.
  // Each gets what the program writes to one stream. Without one, the stream goes to `unread`.
  std::function<void(std::string_view)> output;
  std::function<void(std::string_view)> errors;
  int unread = -1;  // -1 for /dev/null.
};

struct TimedProcess {
  std::optional<int> status;  // Empty if it ran past its limit, or waited for the terminal.
  Seconds time{};
  std::uint64_t page_faults = 0;
  bool waited_for_terminal = false;
};

// The program gets a process group of its own, which is ended when the program exits or is overdue,
// and when this process dies in any way. Throws Unavailable.
TimedProcess time_process(std::span<const std::string> words, RepeatedInput& input,
                          const TimedProcessOptions& options);

}  // namespace cubeprobe
