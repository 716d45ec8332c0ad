#include "kernels/soak/patterns.hpp"

#include <array>
#include <bit>

namespace cubeprobe {
namespace {

constexpr std::uint64_t word_step = 0x9e3779b97f4a7c15;  // It is odd, so no multiple repeats.

using SoakBlock = std::span<std::uint64_t, soak_block_words>;

std::uint64_t pass_mask(std::uint64_t pass) {
  std::uint64_t mask = (pass / 2 + 1) * word_step;
  mask = (mask ^ mask >> 32U) * word_step;
  return pass % 2 == 0 ? mask : ~mask;
}

// Reads each word only once, so that even a fault that doesn't repeat is found with its place.
std::optional<WrongWord> check_block(SoakBlock block, std::uint64_t first, std::uint64_t pass) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the loop below fills it.
  std::array<std::uint64_t, soak_block_words> differences;
  const std::uint64_t mask = pass_mask(pass);
  std::uint64_t word = first * word_step;
  std::uint64_t any = 0;
  for (std::size_t at = 0; at < block.size(); ++at, word += word_step) {
    differences[at] = block[at] ^ word ^ mask;
    any |= differences[at];
  }
  if (any == 0) return std::nullopt;
  std::size_t at = 0;
  while (differences[at] == 0) ++at;
  const std::uint64_t expected = soak_word(first + at, pass);
  return WrongWord{first + at, std::bit_cast<std::uintptr_t>(&block[at]), expected,
                   expected ^ differences[at]};
}

void write_block(SoakBlock block, std::uint64_t first, std::uint64_t pass) {
  const std::uint64_t mask = pass_mask(pass);
  std::uint64_t word = first * word_step;
  for (std::uint64_t& each : block) {
    each = word ^ mask;
    word += word_step;
  }
}

// False if the unit must stop.
bool advance(SoakRange& range, std::span<std::uint64_t> words, Tally& tally) {
  constexpr int blocks_between_clock_readings = 64;
  for (int done = 0; done < blocks_between_clock_readings; ++done) {
    if (range.next == range.end) {
      if (range.pass == 0) return false;
      range.next = range.begin;
      ++range.pass;
    }
    const SoakBlock block = words.subspan(range.next).first<soak_block_words>();
    if (range.pass > 0) range.wrong = check_block(block, range.next, range.pass - 1);
    if (range.wrong) return false;
    write_block(block, range.next, range.pass);
    range.next += soak_block_words;
    tally.elements += soak_block_words;
  }
  return true;
}

}  // namespace

std::uint64_t soak_word(std::uint64_t index, std::uint64_t pass) {
  return index * word_step ^ pass_mask(pass);
}

std::unique_ptr<Kernel> soak_kernel(std::span<SoakRange> ranges) {
  return std::make_unique<CpuKernel>(Placement::together, [ranges](const Unit& unit) {
    SoakRange& range = ranges[unit.index()];
    const auto words = unit.output<std::uint64_t>(2 + range.buffer);
    TimedRun timed(unit);
    bool goes_on = true;
    while (goes_on) {
      goes_on = advance(range, words, timed.tally);
      goes_on = timed.goes_on() && goes_on;
    }
    timed.finish();
  });
}

}  // namespace cubeprobe
