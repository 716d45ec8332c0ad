#include "lib/base/timed_process.hpp"

#include <cerrno>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

// A process that reads a group's id from a pipe, and ends that group when the pipe closes. The
// kernel closes it however this process dies, so this works for SIGKILL too.
class GroupEnder : Immovable {
 public:
  GroupEnder() {
    const StopSignalsHeld held;  // They stay blocked in the new process.
    id_ = fork();
    if (id_ < 0) throw Unavailable("can't start a process: {}", errno_text(errno));
    if (id_ == 0) wait_and_end_group();
  }
  ~GroupEnder() {
    pipe_.inlet.reset();
    waitpid(id_, nullptr, 0);
  }

  // Makes the calling process the leader of the group to end.
  [[nodiscard]] bool lead_group() const {
    const pid_t group = getpid();
    return setpgid(0, 0) == 0 && write(descriptor_of(pipe_.inlet), &group, sizeof group) > 0;
  }

 private:
  [[noreturn]] void wait_and_end_group() {
    setsid();
    pipe_.inlet.reset();
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
    pid_t group = 0;
    while (read(descriptor_of(pipe_.outlet), &group, sizeof group) > 0) {
    }
    if (group > 1 && kill(-group, SIGTERM) == 0) {
      for (int ticks = 0; ticks < 50 && kill(-group, 0) == 0; ++ticks)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      kill(-group, SIGKILL);
    }
    _exit(0);
  }

  Pipe pipe_;
  pid_t id_ = -1;
};

}  // namespace

TimedProcess time_process(std::span<const std::string> words, RepeatedInput& input,
                          const TimedProcessOptions& options) {
  // It comes before the pipes, so that it holds none of them open.
  std::optional<GroupEnder> ender(std::in_place);
  OutputPipe output(options.output);
  OutputPipe errors(options.errors);
  const ChildStreams streams{input.restart(), options.output ? output.inlet() : options.unread,
                             options.errors ? errors.inlet() : options.unread};
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return Seconds(std::chrono::steady_clock::now() - start); };
  Child child(words, streams,
              [&] { return ender->lead_group() && (!options.prepare || options.prepare()); });
  output.close_inlet();
  errors.close_inlet();
  while (!child.status() && !child.waits_for_terminal() && elapsed() < options.limit) {
    output.pass_on();
    errors.pass_on();
    input.feed();
    wait_for_child_or({output.wait(), errors.wait(), input.wait()});
  }
  const TimedProcess timed{child.status(), elapsed(), child.page_faults(),
                           child.waits_for_terminal()};
  ender.reset();
  output.pass_on();
  errors.pass_on();
  return timed;
}

}  // namespace cubeprobe
