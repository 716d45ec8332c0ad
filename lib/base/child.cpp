#include "lib/base/child.hpp"

#include <array>
#include <cerrno>
#include <thread>

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

// An eventfd that each SIGCHLD makes readable, so that `poll` returns as soon as a child exits.
int child_exits = -1;

extern "C" void note_child_exit(int /*signal*/) {
  const int interrupted_error = errno;
  eventfd_write(child_exits, 1);
  errno = interrupted_error;
}

// Whoever started this process may have left SIGCHLD ignored or blocked.
void watch_child_exits() {
  if (child_exits < 0) child_exits = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (child_exits < 0) throw Unavailable("can't wait for a program: {}", errno_text(errno));
  std::ignore = std::signal(SIGCHLD, note_child_exit);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Unavailable("can't make a pipe: {}", errno_text(errno));
  outlet.emplace(ends[0]);
  inlet.emplace(ends[1]);
}

OutputPipe::OutputPipe(std::function<void(std::string_view)> reader) : reader_(std::move(reader)) {
  fcntl(descriptor_of(pipe_.outlet), F_SETFL, O_NONBLOCK);
}

// One read is enough, since the block is as large as the pipe, which the child may have enlarged.
void OutputPipe::pass_on() {
  if (!pipe_.outlet) return;
  block_.resize(static_cast<std::size_t>(fcntl(pipe_.outlet->get(), F_GETPIPE_SZ)));
  const ssize_t count = read(pipe_.outlet->get(), block_.data(), block_.size());
  if (count == 0) pipe_.outlet.reset();
  if (count > 0) reader_({block_.data(), static_cast<std::size_t>(count)});
}

ExitCode exec_program(std::span<const std::string> words) {
  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  return errno == ENOENT ? ExitCode::not_found : ExitCode::not_executable;
}

Child::Child(std::span<const std::string> words, ChildStreams streams,
             const std::function<bool()>& prepare) {
  watch_child_exits();
  const FileDescriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  const auto connect = [&](int source, int stream) {
    return source >= 0 ? dup2(source, stream) >= 0
                       : !nothing.is_open() || dup2(nothing.get(), stream) >= 0;
  };
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw Unavailable("can't start a process: {}", errno_text(errno));
  if (id_ != 0) return;
  std::ignore = std::signal(SIGXFSZ, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() == parent && connect(streams.input, STDIN_FILENO) &&
      connect(streams.output, STDOUT_FILENO) && connect(streams.errors, STDERR_FILENO) &&
      (!prepare || prepare())) {
    _exit(static_cast<int>(exec_program(words)));
  }
  _exit(static_cast<int>(ExitCode::not_executable));
}

Child::~Child() {
  constexpr std::chrono::milliseconds tick(10);
  for (const int signal : {SIGTERM, SIGKILL}) {
    if (!status()) kill(id_, signal);
    for (int ticks = 0; ticks < 300 && !status(); ++ticks) std::this_thread::sleep_for(tick);
  }
}

std::optional<int> Child::status() {
  rusage usage{};
  int code = 0;
  if (status_ || wait4(id_, &code, WNOHANG | WUNTRACED, &usage) != id_) return status_;
  if (WIFSTOPPED(code)) {
    waits_for_terminal_ = WSTOPSIG(code) == SIGTTIN || WSTOPSIG(code) == SIGTTOU;
  } else {
    status_ = WIFSIGNALED(code) ? 128 + WTERMSIG(code) : WEXITSTATUS(code);
    page_faults_ = static_cast<std::uint64_t>(usage.ru_minflt);
  }
  return status_;
}

void wait_for_child_or(std::vector<pollfd> events) {
  events.push_back({child_exits, POLLIN, 0});
  poll(events.data(), events.size(), 250);
  eventfd_t exits = 0;
  eventfd_read(child_exits, &exits);
}

}  // namespace cubeprobe
