// Owners for POSIX resources, and the environment.
#pragma once

#include <csignal>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "lib/base/units.hpp"

namespace cubeprobe {

// Nothing if the variable is unset or empty.
std::optional<std::string> environment(const char* name);

// Keeps the numbers of closed standard streams from being given to files that are opened later.
// Reading or writing such a stream still fails, and a program that is run finds it closed.
void reserve_standard_streams();

// How often the process has been resumed (SIGCONT) since the first call.
unsigned resumptions();

// Makes this the process that the kernel ends if memory runs out. Any user may ask for that.
void be_killed_first_for_memory();

// A base for owners whose address must not change.
class Immovable {
 public:
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
  Immovable(Immovable&&) = delete;
  Immovable& operator=(Immovable&&) = delete;

 protected:
  ~Immovable() = default;
};

class FileDescriptor : Immovable {
 public:
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  ~FileDescriptor();
  [[nodiscard]] int get() const { return descriptor_; }
  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

// -1 if there is none, which `poll` ignores.
inline int descriptor_of(const std::optional<FileDescriptor>& file) {
  return file ? file->get() : -1;
}

// Anonymous memory, untouched and on small pages. Throws Unavailable.
class Mapping : Immovable {
 public:
  explicit Mapping(Bytes size);
  ~Mapping();
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

// Blocks SIGINT, SIGTERM and SIGHUP on this thread, and on threads that it starts meanwhile.
class StopSignalsHeld : Immovable {
 public:
  StopSignalsHeld();
  ~StopSignalsHeld();

 private:
  sigset_t previous_{};
};

}  // namespace cubeprobe
