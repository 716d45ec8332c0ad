#include "lib/base/files.hpp"

#include <array>
#include <cerrno>
#include <random>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/error.hpp"
#include "lib/base/system.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

std::string read_up_to(const fs::path& path, Bytes limit) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  check(file.is_open());
  std::string content;
  std::array<char, 16 * kib> block{};
  while (content.size() <= limit) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    check(count >= 0);
    if (count == 0) break;
    content.append(block.data(), static_cast<std::size_t>(count));
  }
  return content;
}

void write_all(const FileDescriptor& file, std::string_view content) {
  check(file.is_open());
  while (!content.empty()) {
    const ssize_t count = write(file.get(), content.data(), content.size());
    check(count >= 0);
    content.remove_prefix(static_cast<std::size_t>(count));
  }
}

fs::path link_target(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

// A new file beside the target, removed again unless it takes the target's place.
class Draft : Immovable {
 public:
  explicit Draft(const fs::path& target)
      : target_(link_target(target)),
        path_(target_.parent_path() / fmt::format(".cubeprobe-{:08x}.tmp", std::random_device{}())),
        file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    check(file_.is_open());
  }
  ~Draft() { unlink(path_.c_str()); }

  void publish(std::string_view content) const {
    write_all(file_, content);
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
    check(fsync(file_.get()) == 0);
    fs::rename(path_, target_);
  }

 private:
  StopSignalsHeld held_;  // Ctrl-C must not leave the temporary file behind.
  fs::path target_;
  fs::path path_;
  FileDescriptor file_;
};

// The standard stream that writes to this file, as under `--output /dev/stdout >> log`. Replacing
// the file would lose what it holds, and all that the stream writes later.
std::optional<int> stream_to(const fs::path& path) {
  std::error_code absent;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (fs::equivalent(path, fmt::format("/proc/self/fd/{}", stream), absent)) return stream;
  }
  return std::nullopt;
}

// Runs `replace`. False if the file is there and could be written, but can't be replaced: it is a
// mount point, or its folder is not ours to change.
template <typename Action>
bool could_replace(const fs::path& path, Action replace) {
  try {
    replace();
    return true;
  } catch (const std::system_error& error) {
    const int code = error.code().value();
    const bool is_fixed = code == EBUSY || code == EROFS || code == EACCES || code == EPERM;
    if (!is_fixed || access(path.c_str(), W_OK) != 0) throw;
    return false;
  }
}

void overwrite(const fs::path& path, std::string_view content) {
  const StopSignalsHeld held;  // Ctrl-C must not leave half a file.
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  const FileDescriptor file(descriptor);
  // Disk space is reserved first, so that a full disk doesn't cost the old content.
  const auto size = static_cast<off_t>(content.size());
  check(fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, size) == 0 ||
        (errno != ENOSPC && errno != EDQUOT));
  write_all(file, content);
  check(ftruncate(descriptor, size) == 0 && fsync(descriptor) == 0);
}

template <typename Action>
void writing(const fs::path& path, Action action) {
  try {
    action(fs::status(path));
  } catch (const std::system_error& error) {
    throw Unavailable("can't write {:?}: {}", path.string(), error.code().message());
  }
}

}  // namespace

std::string read_file(const fs::path& path, Bytes limit) {
  try {
    std::string content = read_up_to(path, limit);
    if (content.size() <= limit) return content;
  } catch (const std::system_error& error) {
    throw UsageError("can't read {:?}: {}", path.string(), error.code().message());
  }
  throw UsageError("{:?} is larger than the limit of {}", path.string(), format_size(limit));
}

std::string read_system_file(const fs::path& path) {
  try {
    return std::string(trim(read_up_to(path, 64 * mib)));
  } catch (const std::system_error&) {
    return {};
  }
}

bool is_ordinary_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) && !stream_to(path);
}

void require_writable(const fs::path& path) {
  writing(path, [&](fs::file_status status) {
    if (fs::is_directory(status)) throw std::system_error(EISDIR, std::generic_category());
    if (fs::exists(status)) check(access(path.c_str(), W_OK) == 0);
    if (!fs::is_other(status) && !stream_to(path)) {
      could_replace(path, [&] { const Draft trial(path); });
    }
  });
}

void write_atomically(const fs::path& path, std::string_view content) {
  writing(path, [&](fs::file_status status) {
    if (fs::is_other(status)) {
      write_all(FileDescriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)), content);
    } else if (const auto stream = stream_to(path)) {
      write_all(FileDescriptor(fcntl(*stream, F_DUPFD_CLOEXEC, 0)), content);
    } else if (!could_replace(path, [&] { Draft(path).publish(content); })) {
      overwrite(path, content);
    }
  });
}

}  // namespace cubeprobe
