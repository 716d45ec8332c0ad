// A child process, and the pipes to it. Linux only.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <poll.h>
#include <sys/types.h>

#include "lib/base/error.hpp"
#include "lib/base/system.hpp"

namespace cubeprobe {

// No program inherits its ends, unless it is given one as a standard stream.
struct Pipe {
  Pipe();  // Throws Unavailable.

  std::optional<FileDescriptor> outlet;
  std::optional<FileDescriptor> inlet;
};

// Gives what a child writes to a reader, in pieces of any length.
class OutputPipe {
 public:
  explicit OutputPipe(std::function<void(std::string_view)> reader);

  [[nodiscard]] int inlet() const { return descriptor_of(pipe_.inlet); }
  void close_inlet() { pipe_.inlet.reset(); }
  [[nodiscard]] pollfd wait() const { return {descriptor_of(pipe_.outlet), POLLIN, 0}; }
  // Passes on all that the pipe holds now.
  void pass_on();

 private:
  std::function<void(std::string_view)> reader_;
  Pipe pipe_;
  std::vector<char> block_;
};

// Replaces this process with a program. If that fails, it leaves the cause in errno, and returns
// the status that a shell would give.
ExitCode exec_program(std::span<const std::string> words);

struct ChildStreams {
  int input = -1;  // -1 stands for /dev/null, here and in `output`.
  int output = -1;
  int errors = -1;
};

// It is sent SIGTERM if this process ends first.
class Child : Immovable {
 public:
  // `prepare` runs in the new process. If it returns false, that exits with status 126. Throws
  // Unavailable.
  Child(std::span<const std::string> words, ChildStreams streams,
        const std::function<bool()>& prepare = {});
  // Ends it, after time to end its own children. A child stuck in the kernel is abandoned.
  ~Child();

  // The status as a shell gives it (128 + N for signal N), or nothing while the child runs.
  std::optional<int> status();
  // Whether the kernel has stopped it, for using the terminal from a process group of its own.
  [[nodiscard]] bool waits_for_terminal() const { return waits_for_terminal_; }
  // Those of the child and of the descendants that it waited for, once it has a status.
  [[nodiscard]] std::uint64_t page_faults() const { return page_faults_; }

 private:
  pid_t id_ = -1;
  std::optional<int> status_;
  bool waits_for_terminal_ = false;
  std::uint64_t page_faults_ = 0;
};

// Returns when a child has exited, one of `events` has come, or a quarter of a second has passed.
void wait_for_child_or(std::vector<pollfd> events);

}  // namespace cubeprobe
