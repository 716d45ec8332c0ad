// Fills and checks GPU memory on the device, in 32-bit words. Both operations wait for the stream.
#pragma once

#include "kernels/gpu/call.hpp"

namespace cubeprobe {

// `count` words from `first` become copies of the period.
void fill_words(Gpu& gpu, Stream& stream, Buffer& buffer, std::uint64_t first, std::uint64_t count,
                std::span<const std::uint32_t> period);

// A matrix at the start of a buffer. Within `filled`, it should hold what filling the whole buffer
// with the period would have put there, and beyond that `edge`.
struct ExpectedWords {
  std::span<const std::uint32_t> period;
  TensorLayout matrix;
  Dims filled = matrix.shape;
  std::uint32_t edge = 0;
};

// The offset of some word that is wrong. Throws WrongResult if the check itself did not finish.
std::optional<std::uint64_t> find_wrong_word(Gpu& gpu, Stream& stream, Buffer& buffer,
                                             const ExpectedWords& expected);

// Each launch adds 1 to the u64 in `counter`.
GpuCall counting_call(Stream& stream, Buffer& counter);

}  // namespace cubeprobe
