#include "lib/base/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/error.hpp"

namespace cubeprobe {

// This uses inflate, since gzread silently drops whatever follows the last gzip member.
InputFile::InputFile(const std::filesystem::path& path, std::function<void(Bytes)> on_block)
    : on_block_(std::move(on_block)),
      zlib_(std::make_unique<z_stream>()),
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_.is_open()) throw UsageError("can't read it: {}", errno_text(errno));
  constexpr int gzip_format = 16;
  if (inflateInit2(zlib_.get(), MAX_WBITS + gzip_format) != Z_OK) throw std::bad_alloc();
}

InputFile::~InputFile() {
  inflateEnd(zlib_.get());
}

// Reads until `least` bytes are unread. False if the file ends first.
bool InputFile::fill(std::size_t least) {
  while (unread_.size() < least) {
    const std::size_t kept = unread_.size();
    std::ranges::copy(unread_, raw_.begin());
    const ssize_t count = read(file_.get(), raw_.data() + kept, raw_.size() - kept);
    if (count < 0) throw UsageError("can't read it: {}", errno_text(errno));
    unread_ = std::span(raw_).first(kept + static_cast<std::size_t>(count));
    if (count == 0) return false;
  }
  return true;
}

// It may give nothing, as for a member's header.
std::span<char> InputFile::unpack() {
  fill(1);
  zlib_->next_in = reinterpret_cast<Bytef*>(unread_.data());
  zlib_->avail_in = static_cast<uInt>(unread_.size());
  zlib_->next_out = reinterpret_cast<Bytef*>(unpacked_.data());
  zlib_->avail_out = static_cast<uInt>(unpacked_.size());
  const int status = inflate(zlib_.get(), Z_NO_FLUSH);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK && status != Z_STREAM_END)
    throw UsageError("its gzip data is damaged or cut short");
  unread_ = unread_.last(zlib_->avail_in);
  if (status == Z_STREAM_END) {
    inflateReset(zlib_.get());
    part_ = Part::unknown;
  }
  return std::span(unpacked_).first(unpacked_.size() - zlib_->avail_out);
}

// Empty at the end of the file.
std::span<char> InputFile::next_block() {
  while (true) {
    if (part_ == Part::unknown)
      part_ = fill(2) && unread_[0] == '\x1f' && unread_[1] == '\x8b' ? Part::gzip : Part::plain;
    if (part_ == Part::plain) {
      fill(1);
      return std::exchange(unread_, {});
    }
    if (const std::span<char> block = unpack(); !block.empty()) return block;
  }
}

InputFile::int_type InputFile::underflow() {
  const std::span<char> block = next_block();
  if (block.empty()) return traits_type::eof();
  if (on_block_) on_block_(block.size());
  setg(block.data(), block.data(), block.data() + block.size());
  return traits_type::to_int_type(block.front());
}

}  // namespace cubeprobe
