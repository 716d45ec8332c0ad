#include "lib/base/lock.hpp"

#include <cerrno>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

bool still_named(const FileDescriptor& file, const std::filesystem::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(file.get(), &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

// A lock is held for seconds at most, so the holder of a marker this old was killed.
bool is_abandoned(const std::filesystem::path& marker) {
  std::error_code absent;
  const auto made = std::filesystem::last_write_time(marker, absent);
  return !absent && std::filesystem::file_time_type::clock::now() - made > std::chrono::minutes(2);
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& path, Seconds wait) {
  const auto give_up = std::chrono::steady_clock::now() + wait;
  while (!try_lock(path)) {
    if (std::chrono::steady_clock::now() >= give_up) {
      throw Unavailable("another process has held its lock for {}", format_time(wait));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

FileLock::~FileLock() {
  if (!marker_.empty()) unlink(marker_.c_str());
}

bool FileLock::try_lock(const std::filesystem::path& path) {
  file_.reset();
  const FileDescriptor& file =
      file_.emplace(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open()) throw std::system_error(errno, std::generic_category());
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return still_named(file, path);
  // Lustre says ENOSYS, NFS without its lock service ENOLCK, and others EOPNOTSUPP or EINVAL.
  return errno != EWOULDBLOCK && try_marker(path.string() + ".held");
}

bool FileLock::try_marker(const std::filesystem::path& marker) {
  if (is_abandoned(marker)) unlink(marker.c_str());
  signals_.emplace();
  const FileDescriptor made(open(marker.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (made.is_open()) {
    marker_ = marker;
    return true;
  }
  if (errno != EEXIST) throw std::system_error(errno, std::generic_category());
  signals_.reset();
  return false;
}

}  // namespace cubeprobe
