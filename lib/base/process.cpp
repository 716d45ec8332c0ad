#include "lib/base/process.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

int new_memory_file() {
  const int descriptor = memfd_create("cubeprobe", 0);
  if (descriptor < 0) throw Unavailable("can't make a file in memory: {}", errno_text(errno));
  return descriptor;
}

class Pipe {
 public:
  explicit Pipe(std::function<void(std::string_view)> reader) : reader_(std::move(reader)) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw Unavailable("can't make a pipe: {}", errno_text(errno));
    }
    outlet_.emplace(ends[0]);
    inlet_.emplace(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    block_.resize(static_cast<std::size_t>(fcntl(ends[0], F_GETPIPE_SZ)));
  }

  [[nodiscard]] int inlet() const { return inlet_ ? inlet_->get() : -1; }
  void close_inlet() { inlet_.reset(); }
  [[nodiscard]] bool ended() const { return !outlet_; }
  [[nodiscard]] pollfd wait() const { return {outlet_ ? outlet_->get() : -1, POLLIN, 0}; }

  // Gives the pipe's contents to the reader. One read is enough, since the block is as large as the
  // pipe.
  void pass_on() {
    if (!outlet_) return;
    const ssize_t count = read(outlet_->get(), block_.data(), block_.size());
    if (count == 0) outlet_.reset();
    if (count > 0) reader_({block_.data(), static_cast<std::size_t>(count)});
  }

 private:
  std::function<void(std::string_view)> reader_;
  std::optional<FileDescriptor> outlet_;
  std::optional<FileDescriptor> inlet_;
  std::vector<char> block_;
};

class Child : Immovable {
 public:
  Child(std::span<const std::string> words, int output, int errors) {
    std::vector<char*> arguments;
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    // If whoever started this process ignores SIGCHLD, a child leaves no status to wait for.
    std::ignore = std::signal(SIGCHLD, SIG_DFL);
    const FileDescriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    const pid_t parent = getpid();
    id_ = fork();
    if (id_ < 0) throw Unavailable("can't run {:?}: {}", words.front(), errno_text(errno));
    if (id_ != 0) return;
    std::ignore = std::signal(SIGXFSZ, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (nothing.is_open()) dup2(nothing.get(), STDIN_FILENO);
    if (getppid() == parent && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(errors, STDERR_FILENO) >= 0) {
      execvp(arguments.front(), arguments.data());
    }
    _exit(static_cast<int>(errno == ENOENT ? ExitCode::not_found : ExitCode::not_executable));
  }

  // Gives a launcher time to end its own children. A child stuck in the kernel is abandoned.
  ~Child() {
    constexpr std::chrono::milliseconds tick(10);
    for (const int signal : {SIGTERM, SIGKILL}) {
      if (!status()) kill(id_, signal);
      for (int ticks = 0; ticks < 300 && !status(); ++ticks) std::this_thread::sleep_for(tick);
    }
  }

  // The exit status, or nothing while the child runs.
  std::optional<int> status(int wait_flags = WNOHANG) {
    if (int code = 0; !status_ && waitpid(id_, &code, wait_flags) == id_) {
      status_ = WIFSIGNALED(code) ? 128 + WTERMSIG(code) : WEXITSTATUS(code);
    }
    return status_;
  }

 private:
  pid_t id_ = -1;
  std::optional<int> status_;
};

}  // namespace

MemoryFile::MemoryFile(std::string_view content) : file_(new_memory_file()) {
  if (write(file_.get(), content.data(), content.size()) != std::ssize(content)) {
    throw Unavailable("can't write a file in memory: {}", errno_text(errno));
  }
}

std::string MemoryFile::path() const {
  return fmt::format("/proc/self/fd/{}", file_.get());
}

std::optional<int> follow_program(std::span<const std::string> words, const Listener& listener) {
  Pipe output(listener.output);
  Pipe errors(listener.errors);
  Child child(words, output.inlet(), listener.errors ? errors.inlet() : STDERR_FILENO);
  output.close_inlet();
  errors.close_inlet();
  // Wait for the exit, not for end of file: the program's children may keep the pipes open.
  while (!child.status()) {
    if (listener.is_overdue && listener.is_overdue()) return std::nullopt;
    std::array waits{output.wait(), errors.wait()};
    poll(waits.data(), waits.size(), output.ended() && errors.ended() ? 1 : 250);
    output.pass_on();
    errors.pass_on();
  }
  output.pass_on();
  errors.pass_on();
  return child.status();
}

Exit run_program(std::span<const std::string> words) {
  std::string output;
  const auto status = follow_program(words, {[&](std::string_view more) { output += more; }});
  return {status.value_or(0), output};
}

Seconds time_program(std::span<const std::string> words) {
  const auto start = std::chrono::steady_clock::now();
  Child child(words, STDERR_FILENO, STDERR_FILENO);
  std::optional<int> status;
  while (!status) status = child.status(0);
  const Seconds elapsed = std::chrono::steady_clock::now() - start;
  if (*status == 0) return elapsed;
  if (*status == static_cast<int>(ExitCode::not_found))
    throw Unavailable("the command {:?} was not found, or exited with status 127", words.front());
  throw Unavailable("the command {:?} failed with status {}, so it has no time", words.front(),
                    *status);
}

std::string own_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace cubeprobe
