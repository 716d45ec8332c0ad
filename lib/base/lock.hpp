// Lets one process at a time change a file. Linux only.
#pragma once

#include <filesystem>
#include <optional>

#include "lib/base/system.hpp"

namespace cubeprobe {

// Locks a file, creating it if need be. The holder may replace the file by rename. The kernel drops
// the lock if the holder is killed. A file system with no locks, such as some Lustre mounts, gets a
// marker file instead. Throws std::system_error, or Unavailable once `wait` is over.
class FileLock : Immovable {
 public:
  FileLock(const std::filesystem::path& path, Seconds wait);
  ~FileLock();

 private:
  bool try_lock(const std::filesystem::path& path);
  bool try_marker(const std::filesystem::path& marker);

  std::optional<FileDescriptor> file_;
  std::optional<StopSignalsHeld> signals_;  // Ctrl-C must not leave the marker behind.
  std::filesystem::path marker_;            // Empty unless the lock is a marker file.
};

}  // namespace cubeprobe
