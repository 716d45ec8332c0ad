// A kernel that checks memory. Each pass over a range verifies what the last pass wrote, and writes
// the next pattern. It is bound as kernels/timed.hpp has it, with the buffers as further u64
// outputs.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "kernels/timed.hpp"

namespace cubeprobe {

// What a pass writes to the word at `index`. No two words are equal, so an access that goes to the
// wrong address shows. An odd pass inverts the one before, so every bit is stored both ways.
std::uint64_t soak_word(std::uint64_t index, std::uint64_t pass);

struct WrongWord {
  std::uint64_t index = 0;
  std::uintptr_t address = 0;
  std::uint64_t expected = 0;
  std::uint64_t found = 0;
};

inline constexpr std::uint64_t soak_block_words = 512;

// One unit's part of a buffer, and how far it has come. It is whole blocks long.
struct alignas(false_sharing_bytes) SoakRange {
  std::size_t buffer = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t next = begin;
  std::uint64_t pass = 0;  // Pass 0 only writes.
  std::optional<WrongWord> wrong;
};

// Unit i advances `ranges[i]` until the deadline, a wrong word or the end of pass 0. It counts the
// words that it wrote in Tally::elements.
std::unique_ptr<Kernel> soak_kernel(std::span<SoakRange> ranges);

}  // namespace cubeprobe
