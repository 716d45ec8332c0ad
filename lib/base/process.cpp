#include "lib/base/process.hpp"

#include <cerrno>
#include <filesystem>

#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/child.hpp"
#include "lib/base/error.hpp"

namespace cubeprobe {

MemoryFile::MemoryFile(std::string_view content) : file_(memfd_create("cubeprobe", 0)) {
  if (!file_.is_open() || write(file_.get(), content.data(), content.size()) != std::ssize(content))
    throw Unavailable("can't make a file in memory: {}", errno_text(errno));
}

std::string MemoryFile::path() const {
  return fmt::format("/proc/self/fd/{}", file_.get());
}

std::optional<int> follow_program(std::span<const std::string> words, const Listener& listener) {
  OutputPipe output(listener.output);
  OutputPipe errors(listener.errors);
  Child child(words, {.output = output.inlet(),
                      .errors = listener.errors ? errors.inlet() : STDERR_FILENO});
  output.close_inlet();
  errors.close_inlet();
  // Wait for the exit, not for end of file: the program's children may keep the pipes open.
  while (!child.status()) {
    if (listener.is_overdue && listener.is_overdue()) return std::nullopt;
    wait_for_child_or({output.wait(), errors.wait()});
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

std::string own_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace cubeprobe
