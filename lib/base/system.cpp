#include "lib/base/system.hpp"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <tuple>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

std::atomic<unsigned> resumed = 0;

extern "C" void count_resumption(int /*signal*/) {
  ++resumed;
}

}  // namespace

void reserve_standard_streams() {
  // A new descriptor gets the lowest free number, and one of O_PATH can't be read or written.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH | O_CLOEXEC);
  }
}

unsigned resumptions() {
  [[maybe_unused]] static const auto previous = std::signal(SIGCONT, count_resumption);
  return resumed;
}

void be_killed_first_for_memory() {
  constexpr std::string_view highest = "1000";
  const FileDescriptor score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  if (score.is_open()) std::ignore = write(score.get(), highest.data(), highest.size());
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): workers never set any.
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

FileDescriptor::~FileDescriptor() {
  if (is_open()) close(descriptor_);
}

Mapping::Mapping(Bytes size) {
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    const int error = errno;
    throw Unavailable("can't reserve {} of memory: {}; check `ulimit -v`", format_size(size),
                      errno_text(error));
  }
  // Otherwise each worker's barely used stack could take a whole huge page.
  madvise(address, size, MADV_NOHUGEPAGE);
  bytes_ = {static_cast<std::byte*>(address), size};
}

Mapping::~Mapping() {
  munmap(bytes_.data(), bytes_.size());
}

StopSignalsHeld::StopSignalsHeld() {
  sigset_t stops;
  sigemptyset(&stops);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&stops, signal);
  pthread_sigmask(SIG_BLOCK, &stops, &previous_);
}

StopSignalsHeld::~StopSignalsHeld() {
  pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

}  // namespace cubeprobe
