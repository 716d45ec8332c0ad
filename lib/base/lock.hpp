// Lets one process at a time change a file. Linux only.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "lib/base/system.hpp"

namespace cubeprobe {

// A lock is held for seconds at most, so the holder of a marker over two minutes old was killed.
bool is_abandoned(const std::filesystem::path& marker);

// One try at a lock that consists of a file's existence. It takes over a marker that is abandoned.
// Throws std::system_error.
class MarkerLock : Immovable {
 public:
  using AbandonedTest = std::function<bool(const std::filesystem::path&)>;

  explicit MarkerLock(std::filesystem::path marker, const AbandonedTest& abandoned = is_abandoned);
  ~MarkerLock();

  [[nodiscard]] bool is_held() const { return file_.is_open(); }

 private:
  StopSignalsHeld signals_;  // Ctrl-C must not leave the marker behind.
  std::filesystem::path marker_;
  FileDescriptor file_;
};

// Locks a file, creating it if need be. The holder may replace the file by rename. The kernel drops
// the lock if the holder is killed. A file system with no locks, such as some Lustre mounts, gets a
// MarkerLock instead. Throws std::system_error, or Unavailable once `wait` is over.
class FileLock : Immovable {
 public:
  FileLock(const std::filesystem::path& path, Seconds wait);

 private:
  bool try_lock(const std::filesystem::path& path);

  std::optional<FileDescriptor> file_;
  std::optional<MarkerLock> marker_;
};

}  // namespace cubeprobe
