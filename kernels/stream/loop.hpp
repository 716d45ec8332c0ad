// The inner loops that stream through arrays of floats, and the ways each can be written.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "kernels/isa.hpp"

namespace cubeprobe {

inline constexpr std::size_t line_floats = 16;

// What `write` stores. Its four bytes are equal, so that memset can store it too, and not zero,
// because some CPUs elide stores of zero.
inline constexpr float written_value = std::bit_cast<float>(0x3f3f3f3fU);
inline constexpr float scale_factor = 3;
// With a factor of -1, repeated updates neither overflow nor underflow.
inline constexpr float update_factor = -1;

// Every array that a loop uses starts on a 64-byte line. The count can be anything.
struct Operands {
  float* out = nullptr;
  const float* first = nullptr;
  const float* second = nullptr;
  float scalar = 0;
  std::size_t count = 0;
  // Passes over the arrays. A pass through L1 is so short that a call and a sum of the lanes for
  // each would take a sixth of the time.
  std::size_t passes = 1;
};

// Counts off a pass. The fence keeps the compiler from making one pass serve for several.
inline bool another_pass(std::size_t& left) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return left-- > 0;
}

// A loop that stores nothing returns the sum of its input over all its passes.
using Loop = double (*)(const Operands&);

// What a storing loop computes. They are in order of how many arrays they read.
enum class Formula { write, copy, scale, add, triad };
enum class Stores { ordinary, nontemporal, libc };
// The cache to prefetch into. `once` is L1 with a hint that the line is used only once.
enum class Prefetch { off, l1, l2, once };

struct LoopVariant {
  Isa isa;
  unsigned streams = 1;  // 1, 2, 4 or 8 places in each array that advance together.
  Prefetch prefetch = Prefetch::off;
  Stores stores = Stores::ordinary;
};

// The functions below return null if the ISA or libc lacks the variant's kind of stores.

// The sum of first's bit patterns, modulo 2^32.
Loop read_loop(const LoopVariant& variant);
// out = scalar. With libc, the scalar's four bytes must be equal.
Loop write_loop(const LoopVariant& variant);
// out = first.
Loop copy_loop(const LoopVariant& variant);
// out = scalar * first. They may be the same array.
Loop scale_loop(const LoopVariant& variant);
// out = first + second.
Loop add_loop(const LoopVariant& variant);
// out = first + scalar * second.
Loop triad_loop(const LoopVariant& variant);
// out = written_value, first, or first + second, for 0, 1 or 2 sources. The loop first loads `out`,
// and keeps those of its bits that the scalar has. The stores must be ordinary.
template <unsigned Sources>
Loop mix_loop(const LoopVariant& variant);

}  // namespace cubeprobe
