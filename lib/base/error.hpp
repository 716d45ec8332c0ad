// The ways a run can fail, each tied to the exit status that scripts rely on.
#pragma once

#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/format.h>

namespace cubeprobe {

enum class ExitCode {
  ok = 0,
  hardware_fault = 1,
  usage = 2,
  inconclusive = 3,
  not_comparable = 4,
  unavailable = 5,
  // The shell's statuses for a program that can't be started, which `run` uses too.
  not_executable = 126,
  not_found = 127,
  // The shell's statuses for SIGHUP, SIGINT and SIGTERM.
  hung_up = 129,
  interrupted = 130,
  terminated = 143
};

class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

template <ExitCode Code>
class ErrorWithCode : public Error {
 public:
  template <typename... Args>
  explicit ErrorWithCode(fmt::format_string<Args...> format, Args&&... args)
      : Error(Code, fmt::format(format, std::forward<Args>(args)...)) {}
};

// A bad flag, variable or input file.
using UsageError = ErrorWithCode<ExitCode::usage>;
// A valid request that this machine can't serve.
using Unavailable = ErrorWithCode<ExitCode::unavailable>;
// Other work or the system's software keeps a device from being used, so its hardware may be sound.
struct Refused : Unavailable {
  using Unavailable::Unavailable;
};
// A kernel's output differed from the value known in advance.
using WrongResult = ErrorWithCode<ExitCode::hardware_fault>;

inline std::string errno_text(int error) {
  return std::generic_category().message(error);
}

}  // namespace cubeprobe
