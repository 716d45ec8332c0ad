#include "lib/base/input_file.hpp"

#include <cerrno>

#include <unistd.h>
#include <zlib.h>

#include "lib/base/error.hpp"

namespace cubeprobe {

InputFile::InputFile(const std::filesystem::path& path, Bytes limit)
    : file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe")),
      limit_(limit) {
  if (file_ == nullptr) throw UsageError("can't read it: {}", errno_text(errno));
}

InputFile::~InputFile() {
  gzclose(file_);
}

InputFile::int_type InputFile::underflow() {
  if (read_ > limit_)
    throw UsageError("a report is larger than the limit of {}", format_size(limit_));
  const int count = gzread(file_, block_.data(), static_cast<unsigned>(block_.size()));
  int status = Z_OK;
  gzerror(file_, &status);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_ERRNO) throw UsageError("can't read it: {}", errno_text(errno));
  if (status != Z_OK) throw UsageError("its gzip data is damaged or cut short");
  if (count <= 0) return traits_type::eof();
  read_ += static_cast<Bytes>(count);
  setg(block_.data(), block_.data(), block_.data() + count);
  return traits_type::to_int_type(block_.front());
}

}  // namespace cubeprobe
