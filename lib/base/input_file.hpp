// Reads a file, or standard input for "-", and unpacks it if it is in gzip's format.
#pragma once

#include <array>
#include <filesystem>
#include <streambuf>

#include "lib/base/system.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): it is zlib's.

namespace cubeprobe {

// Opening and reading throw a UsageError, which doesn't name the file.
class InputFile final : public std::streambuf, Immovable {
 public:
  // Reading fails once about `limit` bytes have come since the start or the last `renew_limit`.
  InputFile(const std::filesystem::path& path, Bytes limit);
  ~InputFile() override;

  void renew_limit() { read_ = 0; }

 protected:
  int_type underflow() override;

 private:
  gzFile_s* file_;
  Bytes limit_;
  Bytes read_ = 0;
  std::array<char, 16 * kib> block_{};
};

}  // namespace cubeprobe
