#include "lib/runtime/pool/index_range.hpp"

#include <random>

#include "support/catch.hpp"

namespace cubeprobe {
namespace {

// In order with no gap, in whole multiples up to the end, and as even as those allow.
bool is_sound(const Partition& parts) {
  std::uint64_t at = parts.range.begin;
  for (std::uint64_t index = 0; index < parts.parts; ++index) {
    const IndexRange part = parts[index];
    const bool last = part.end == parts.range.end;
    if (part.begin != at || part.end < at) return false;
    if (!last &&
        (part.size() % parts.multiple != 0 || part.size() + parts.multiple < parts[0].size()))
      return false;
    at = part.end;
  }
  return at == parts.range.end;
}

TEST_CASE("a range splits by size or by count, in multiples, far past 32 bits too") {
  const std::uint32_t seed = GENERATE(range(0U, 200U));
  std::mt19937_64 random(seed);
  const std::uint64_t scale = std::uint64_t{1} << (seed % 3 * 24);
  const std::uint64_t begin = random() % (100 * scale);
  const IndexRange whole{begin, begin + random() % (300 * scale)};
  const std::uint64_t multiple = 1 + random() % 20;
  const std::uint64_t count = 1 + random() % 40;
  const std::uint64_t most = count * scale;
  CHECK(is_sound(split_evenly(whole, count, multiple)));
  CHECK(split_evenly(whole, count, multiple).parts == count);

  const Partition sized = split_by_size(whole, most, multiple);
  const std::uint64_t largest = std::max(round_down(most, multiple), multiple);
  CHECK(is_sound(sized));
  CHECK(sized.parts == divide_up(whole.size(), largest));
  if (sized.parts > 0) CHECK(sized[0].size() <= largest);
}

}  // namespace
}  // namespace cubeprobe
