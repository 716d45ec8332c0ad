// Gives this process's standard input to one program after another, each time from its start.
#pragma once

#include "lib/base/child.hpp"

namespace cubeprobe {

// A file is rewound. A pipe or socket is read only as fast as a program takes it in, since it may
// never end, and what was read is kept for the next program. A terminal gives no input.
class RepeatedInput : Immovable {
 public:
  static constexpr Bytes most_kept = gib;

  RepeatedInput();

  // The descriptor for the next program to read, or -1 for none.
  int restart();
  // What to wait for before `feed` can do more.
  [[nodiscard]] pollfd wait() const;
  // Passes on what it can without blocking. Throws UsageError past `most_kept`.
  void feed();

 private:
  void keep_more();

  bool is_terminal_or_closed_ = false;
  off_t start_ = 0;  // Where a file stood at first.
  // The rest is only for a pipe or socket.
  std::optional<FileDescriptor> kept_;
  loff_t kept_bytes_ = 0;
  bool has_ended_ = false;
  std::optional<Pipe> to_program_;
  loff_t sent_bytes_ = 0;
};

}  // namespace cubeprobe
