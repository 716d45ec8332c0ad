// Reads a file, or standard input for "-", and unpacks it if it is in gzip's format. As `cat` would
// join them, it may have several gzip members, and then plain text.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <streambuf>

#include "lib/base/system.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming): it is zlib's.

namespace cubeprobe {

// Opening and reading throw a UsageError, which doesn't name the file.
class InputFile final : public std::streambuf, Immovable {
 public:
  // `on_block` gets the size of each unpacked block before it is used, and may throw.
  explicit InputFile(const std::filesystem::path& path, std::function<void(Bytes)> on_block = {});
  ~InputFile() override;

 protected:
  int_type underflow() override;

 private:
  enum class Part { unknown, gzip, plain };

  bool fill(std::size_t least);
  std::span<char> next_block();
  std::span<char> unpack();

  std::function<void(Bytes)> on_block_;
  std::unique_ptr<z_stream_s> zlib_;
  FileDescriptor file_;
  Part part_ = Part::unknown;
  std::array<char, 16 * kib> raw_{};
  std::span<char> unread_;  // In `raw_`.
  std::array<char, 16 * kib> unpacked_{};
};

}  // namespace cubeprobe
