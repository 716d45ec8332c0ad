// The console: results go to standard output, and logs and progress to standard error.
#pragma once

#include <filesystem>
#include <string_view>

#include "app/config/settings.hpp"
#include "lib/io/views/document/document.hpp"

namespace cubeprobe::app {

void start_console();
// Makes SIGINT and SIGTERM exit with 128 plus their number, and ignores SIGXFSZ.
void handle_signals();

// From now on, SIGINT, SIGTERM and SIGHUP are only recorded, so that a command can save its work.
void defer_stop_signals();
// The latest one's number, or 0 if none has come.
int deferred_stop_signal();
void set_verbosity(Verbosity verbosity);
void log_warning(const std::string& message);

// Writes to standard output. Throws Unavailable if that fails.
void print(std::string_view text);
// Prints a document, in colour only on a terminal and not under NO_COLOR.
void show(const views::Document& document);

// A progress line on standard error, shown only on a terminal and at normal verbosity.
class ProgressBar : Immovable {
 public:
  explicit ProgressBar(Verbosity verbosity);
  ~ProgressBar();
  [[nodiscard]] bool visible() const { return visible_; }
  void show(std::string_view activity, double done);
  // Erases the bar and prints a line of text in its place.
  void interject(const std::string& line);

 private:
  bool visible_;
  Seconds next_draw_{};
};

}  // namespace cubeprobe::app
