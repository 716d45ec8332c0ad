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

// Returns the new marker's descriptor, or -1 if another process holds the marker.
// NOLINTNEXTLINE(misc-no-recursion): a level deeper for each process that was killed in here.
int create_marker(const std::filesystem::path& marker, const MarkerLock::AbandonedTest& abandoned) {
  if (abandoned(marker)) {
    // Another waiter may have replaced the marker since. So waiters take turns, under a second
    // marker, to look again and remove it.
    const MarkerLock turn(marker.string() + ".held", abandoned);
    if (turn.is_held() && abandoned(marker)) unlink(marker.c_str());
  }
  const int descriptor = open(marker.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno != EEXIST) throw std::system_error(errno, std::generic_category());
  return descriptor;
}

}  // namespace

bool is_abandoned(const std::filesystem::path& marker) {
  std::error_code absent;
  const auto made = std::filesystem::last_write_time(marker, absent);
  return !absent && std::filesystem::file_time_type::clock::now() - made > std::chrono::minutes(2);
}

// NOLINTNEXTLINE(misc-no-recursion): see create_marker.
MarkerLock::MarkerLock(std::filesystem::path marker, const AbandonedTest& abandoned)
    : marker_(std::move(marker)), file_(create_marker(marker_, abandoned)) {}

MarkerLock::~MarkerLock() {
  // If this process was paused for minutes, the marker may be another's by now.
  if (is_held() && still_named(file_, marker_)) unlink(marker_.c_str());
}

FileLock::FileLock(const std::filesystem::path& path, Seconds wait) {
  const auto give_up = std::chrono::steady_clock::now() + wait;
  while (!try_lock(path)) {
    if (std::chrono::steady_clock::now() >= give_up) {
      throw Unavailable("another process has held its lock for {}", format_time(wait));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

bool FileLock::try_lock(const std::filesystem::path& path) {
  file_.reset();
  const FileDescriptor& file =
      file_.emplace(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open()) throw std::system_error(errno, std::generic_category());
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return still_named(file, path);
  if (errno == EWOULDBLOCK) return false;
  // There are no locks: Lustre says ENOSYS, NFS without its lock service ENOLCK, and others
  // EOPNOTSUPP or EINVAL.
  if (!marker_.emplace(path.string() + ".held").is_held()) marker_.reset();
  return marker_.has_value();
}

}  // namespace cubeprobe
