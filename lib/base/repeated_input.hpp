// Gives this process's standard input to one program after another, each time from its start.
#pragma once

#include "lib/base/child.hpp"

namespace cubeprobe {

// A file is rewound. A pipe or socket may never end, or be meant for a later command of the
// user's script. So nothing is taken from it until a program has read its first bytes, and then
// only as fast as programs read. What was taken is kept for the next. A terminal gives no input.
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
  void offer_first_bytes(int inlet);
  void keep_more(std::size_t most);

  bool is_terminal_or_closed_ = false;
  off_t start_ = 0;  // Where a file stood at first.
  // The rest is only for a pipe or socket.
  std::optional<FileDescriptor> kept_;
  loff_t kept_bytes_ = 0;
  bool has_ended_ = false;
  bool is_socket_ = false;
  std::size_t offered_bytes_ = 0;  // In the program's pipe, and still in standard input too.
  std::optional<Pipe> to_program_;
  loff_t sent_bytes_ = 0;
};

}  // namespace cubeprobe
