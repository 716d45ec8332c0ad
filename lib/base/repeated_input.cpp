#include "lib/base/repeated_input.hpp"

#include <array>
#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

constexpr std::size_t input_block_bytes = 64 * kib;

bool is_ready(int descriptor, short event) {
  pollfd asked{descriptor, event, 0};
  return poll(&asked, 1, 0) > 0;
}

}  // namespace

RepeatedInput::RepeatedInput() : start_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {
  struct stat status{};
  fstat(STDIN_FILENO, &status);
  // `reserve_standard_streams` puts a folder in the place of a closed stream.
  is_terminal_or_closed_ = isatty(STDIN_FILENO) != 0 || S_ISDIR(status.st_mode);
  is_socket_ = S_ISSOCK(status.st_mode);
  if (S_ISFIFO(status.st_mode) || is_socket_) kept_.emplace(memfd_create("input", MFD_CLOEXEC));
}

int RepeatedInput::restart() {
  if (is_terminal_or_closed_) return -1;
  if (!kept_) {
    lseek(STDIN_FILENO, start_, SEEK_SET);
    return STDIN_FILENO;
  }
  // The outlet stays open here too, so a program that doesn't read its input raises no SIGPIPE.
  const Pipe& pipe = to_program_.emplace();
  sent_bytes_ = 0;
  offered_bytes_ = 0;
  // A pipe of one page has room again only when the program has read all that it was offered.
  if (kept_bytes_ == 0) fcntl(descriptor_of(pipe.inlet), F_SETPIPE_SZ, 1);
  feed();
  return descriptor_of(pipe.outlet);
}

pollfd RepeatedInput::wait() const {
  if (!to_program_ || !to_program_->inlet) return {-1, 0, 0};
  if (sent_bytes_ < kept_bytes_ || offered_bytes_ > 0)
    return {to_program_->inlet->get(), POLLOUT, 0};
  return {STDIN_FILENO, POLLIN, 0};
}

void RepeatedInput::feed() {
  if (!to_program_ || !to_program_->inlet) return;
  std::optional<FileDescriptor>& inlet = to_program_->inlet;
  if (kept_bytes_ == 0 && !has_ended_) offer_first_bytes(descriptor_of(inlet));
  if (kept_bytes_ > 0 && sent_bytes_ == kept_bytes_ && !has_ended_) keep_more(input_block_bytes);
  if (const auto unsent = static_cast<std::size_t>(kept_bytes_ - sent_bytes_); unsent > 0) {
    const ssize_t count = splice(descriptor_of(kept_), &sent_bytes_, descriptor_of(inlet), nullptr,
                                 unsent, SPLICE_F_NONBLOCK);
    if (count < 0 && errno != EAGAIN && errno != EINTR)
      throw Unavailable("can't pass on standard input: {}", errno_text(errno));
  }
  if (sent_bytes_ == kept_bytes_ && has_ended_) inlet.reset();
}

void RepeatedInput::offer_first_bytes(int inlet) {
  if (offered_bytes_ > 0) {
    if (!is_ready(inlet, POLLOUT)) return;
    keep_more(std::exchange(offered_bytes_, 0));
    sent_bytes_ = kept_bytes_;
    fcntl(inlet, F_SETPIPE_SZ, input_block_bytes);
  } else if (is_ready(STDIN_FILENO, POLLIN)) {
    std::array<char, 4 * kib> block{};
    ssize_t count = is_socket_ ? recv(STDIN_FILENO, block.data(), block.size(), MSG_PEEK)
                               : tee(STDIN_FILENO, inlet, block.size(), SPLICE_F_NONBLOCK);
    if (is_socket_ && count > 0)
      count = write(inlet, block.data(), static_cast<std::size_t>(count));
    if (count < 0) throw Unavailable("can't pass on standard input: {}", errno_text(errno));
    has_ended_ = count == 0;
    offered_bytes_ = static_cast<std::size_t>(count);
  }
}

void RepeatedInput::keep_more(std::size_t most) {
  if (!is_ready(STDIN_FILENO, POLLIN)) return;
  std::array<char, input_block_bytes> block{};
  const ssize_t count = read(STDIN_FILENO, block.data(), most);
  has_ended_ = count == 0;
  if (count < 0 ||
      write(descriptor_of(kept_), block.data(), static_cast<std::size_t>(count)) != count)
    throw Unavailable("can't keep standard input for the next run: {}", errno_text(errno));
  kept_bytes_ += count;
  if (std::cmp_greater(kept_bytes_, most_kept)) {
    throw UsageError("piped input may have {}, since every run gets it; redirect a file with <",
                     format_size(most_kept));
  }
}

}  // namespace cubeprobe
