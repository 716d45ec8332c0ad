#include "app/console.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include <unistd.h>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/terminal/terminal.hpp"
#include "lib/machine/activity.hpp"

namespace cubeprobe::app {
namespace {

constexpr std::string_view erase_line = "\r\033[K";

volatile std::sig_atomic_t bar_is_drawn = 0;
std::atomic<int> deferred_signal = 0;

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

void write_error(std::string_view text) {
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
}

// Exiting at once is safe: files are replaced atomically, with these signals blocked.
extern "C" void stop(int signal) {
  if (bar_is_drawn != 0) write_error(erase_line);
  write_error("cubeprobe: interrupted\n");
  _exit(128 + signal);
}

// A repeat of the signal is ignored, since a shell or a launcher may pass on one that came already.
extern "C" void defer(int signal) {
  deferred_signal = signal;
}

}  // namespace

void start_console() {
  spdlog::set_default_logger(spdlog::stderr_logger_st("cubeprobe"));
  spdlog::set_pattern("%n: %l: %v");
  // Freeing a JSON value allocates, and a destructor can't pass the failure on.
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (const auto thrown = std::current_exception()) std::rethrow_exception(thrown);
    } catch (const std::bad_alloc&) {
      write_error("cubeprobe: error: out of memory\n");
      _exit(static_cast<int>(ExitCode::unavailable));
    } catch (...) {
      usual();
    }
    usual();
  });
}

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM}) std::ignore = std::signal(signal, stop);
  // A write past `ulimit -f` then fails with an error, and leaves no temporary file behind.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
}

void defer_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM}) std::ignore = std::signal(signal, defer);
  // Under nohup, a lost terminal must not stop anything.
  if (std::signal(SIGHUP, defer) == SIG_IGN) std::ignore = std::signal(SIGHUP, SIG_IGN);
}

int deferred_stop_signal() {
  return deferred_signal;
}

void set_verbosity(Verbosity verbosity) {
  if (verbosity == Verbosity::quiet) spdlog::set_level(spdlog::level::err);
  if (verbosity == Verbosity::verbose) spdlog::set_level(spdlog::level::debug);
}

void log_warning(const std::string& message) {
  spdlog::warn("{}", printable(message));
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Unavailable("can't write to standard output: {}", errno_text(errno));
  }
}

void show(const views::Document& document) {
  print(views::terminal_text(document,
                             {.colour = is_terminal(STDOUT_FILENO) && !environment("NO_COLOR")}));
}

ProgressBar::ProgressBar(Verbosity verbosity)
    : visible_(verbosity == Verbosity::normal && is_terminal(STDERR_FILENO)) {}

ProgressBar::~ProgressBar() {
  if (bar_is_drawn != 0) write_error(erase_line);
  bar_is_drawn = 0;
}

void ProgressBar::interject(const std::string& line) {
  write_error(fmt::format("{}{}\n", bar_is_drawn != 0 ? erase_line : "", line));
  bar_is_drawn = 0;
  next_draw_ = {};
}

void ProgressBar::show(std::string_view activity, double done) {
  // Each drawing wakes the terminal, which then competes with the workers.
  constexpr Seconds interval = std::chrono::milliseconds(200);
  constexpr std::size_t width = 30;
  if (!visible_ || steady_time() < next_draw_) return;
  next_draw_ = steady_time() + interval;
  bar_is_drawn = 1;
  write_error(fmt::format("{}[{:<{}}] {:3.0f}%  {}", erase_line, views::bar(done, width), width,
                          done * 100, activity));
}

}  // namespace cubeprobe::app
