#include "kernels/stream/pattern.hpp"

#include <bit>
#include <numeric>
#include <random>
#include <vector>

#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("the pattern's sums, known in advance, are those of its data, far past 32 bits too") {
  const std::uint32_t seed = GENERATE(range(0U, 40U));
  std::mt19937_64 random(seed);
  const std::uint64_t first = random() % (std::uint64_t{1} << seed);
  std::vector<float> data(random() % 70'000);
  fill_pattern(data, first);
  std::uint64_t sum = 0;
  std::uint32_t bits = 0;
  bool as_described = true;
  for (std::uint64_t index = first; const float value : data) {
    as_described = as_described && value == pattern_value(index) && value >= 512 && value < 1024;
    sum += static_cast<std::uint64_t>(value);
    bits += std::bit_cast<std::uint32_t>(value);
    ++index;
  }
  CHECK(as_described);
  CHECK(pattern_sum(first, data.size()) == sum);
  CHECK(pattern_bits_sum(first, data.size()) == bits);

  std::vector<float> weights(data.size());
  fill_weights(weights, first);
  CHECK(static_cast<double>(pattern_dot(first, data.size())) ==
        std::inner_product(data.begin(), data.end(), weights.begin(), 0.0));
}

}  // namespace
}  // namespace cubeprobe
