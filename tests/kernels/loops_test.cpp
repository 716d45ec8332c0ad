// Every variant of every loop, on every SIMD target that can run here, against plain code.
#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <random>
#include <span>

#include "kernels/reduce/sum.hpp"
#include "kernels/stream/loop.hpp"
#include "lib/base/error.hpp"
#include "support/catch.hpp"

namespace cubeprobe {
namespace {

// Around every boundary: a vector, a line, a step, a step of each stream, a block of the sum.
constexpr std::array<std::size_t, 20> lengths{
    0, 1, 3, 4, 7, 15, 16, 17, 63, 64, 65, 129, 255, 511, 512, 513, 1039, 16384, 16385, 50021};

struct Array {
  alignas(64) std::array<float, 50176> values;
};

// Whole numbers, so that no order of additions and no fused multiply changes a result.
std::unique_ptr<Array> random_array(std::uint32_t seed) {
  auto array = std::make_unique<Array>();
  std::minstd_rand random(seed);
  for (float& value : array->values) value = static_cast<float>(1 + random() % 1024);
  return array;
}

std::vector<LoopVariant> every_variant(Stores stores) {
  std::vector<LoopVariant> variants;
  for (const Isa& isa : supported_isas()) {
    if (stores == Stores::nontemporal && !isa.has_nontemporal_stores) continue;
    for (const unsigned streams : {1U, 2U, 4U, 8U}) {
      for (const Prefetch hint : {Prefetch::off, Prefetch::l1, Prefetch::l2, Prefetch::once}) {
        variants.push_back({isa, streams, hint, stores});
      }
    }
  }
  return variants;
}

TEST_CASE("read, sum and dot take in each element once") {
  const auto signs = random_array(2);
  for (float& value : signs->values) value = value > 400 ? 1 : -1;
  const auto data = random_array(1);
  for (const std::size_t count : lengths) {
    std::uint32_t bits = 0;
    double sum = 0;
    for (const float value : std::span(data->values).first(count)) {
      bits += std::bit_cast<std::uint32_t>(value);
      sum += value;
    }
    const double dot = std::inner_product(data->values.begin(), data->values.begin() + count,
                                          signs->values.begin(), 0.0);
    for (const LoopVariant& variant : every_variant(Stores::ordinary)) {
      CAPTURE(variant.isa.name, variant.streams, variant.prefetch, count);
      CHECK(read_loop(variant)({.first = data->values.data(), .count = count}) == bits);
      CHECK(sum_loop(variant)({.first = data->values.data(), .count = count}) == sum);
      CHECK(dot_loop(variant)({nullptr, data->values.data(), signs->values.data(), 0, count}) ==
            dot);
    }
  }
}

TEST_CASE("the loops that store put the right value in each element, and nothing beyond") {
  const auto first = random_array(1);
  const auto second = random_array(2);
  const auto out = std::make_unique<Array>();
  const auto verify = [&](Loop loop, float scalar, auto reference) {
    for (const std::size_t count : lengths) {
      std::vector<float> expected(count + 128, -1);
      for (std::size_t i = 0; i < count; ++i) expected[i] = reference(i);
      const std::span<float> stored = std::span(out->values).first(expected.size());
      std::ranges::fill(stored, -1);
      loop({stored.data(), first->values.data(), second->values.data(), scalar, count});
      CAPTURE(count);
      CHECK(std::ranges::equal(stored, expected));
    }
  };
  std::vector<LoopVariant> variants =
      every_variant(GENERATE(Stores::ordinary, Stores::nontemporal));
  variants.push_back({.stores = Stores::libc});
  for (const LoopVariant& variant : variants) {
    CAPTURE(variant.isa.name, variant.streams, variant.prefetch, variant.stores);
    verify(write_loop(variant), written_value, [](std::size_t) { return written_value; });
    verify(copy_loop(variant), 0, [&](std::size_t i) { return first->values[i]; });
    if (variant.stores == Stores::libc) continue;
    if (variant.stores == Stores::ordinary) {
      // The destination starts as -1, so a mask of the sign bit shows that it was loaded.
      verify(mix_loop<0>(variant), -0.0F, [](std::size_t) { return -written_value; });
      verify(mix_loop<1>(variant), -0.0F, [&](std::size_t i) { return -first->values[i]; });
      verify(mix_loop<2>(variant), -0.0F,
             [&](std::size_t i) { return -(first->values[i] + second->values[i]); });
      verify(mix_loop<1>(variant), 0, [&](std::size_t i) { return first->values[i]; });
    }
    verify(scale_loop(variant), 3, [&](std::size_t i) { return 3 * first->values[i]; });
    verify(add_loop(variant), 0,
           [&](std::size_t i) { return first->values[i] + second->values[i]; });
    verify(triad_loop(variant), 3,
           [&](std::size_t i) { return first->values[i] + 3 * second->values[i]; });
  }
}

TEST_CASE("several passes come to as much as that many calls") {
  // Five passes over 4096 of these are odd and above 2^24, so a block that held them would round.
  const auto data = std::make_unique<Array>();
  data->values.fill(1023);
  data->values.front() = 1022;
  const auto ones = std::make_unique<Array>();
  ones->values.fill(1);
  const std::size_t passes = GENERATE(2U, 5U, 37U);
  for (const std::size_t count : {1U, 64U, 513U, 4096U, 16385U}) {
    std::uint32_t bits = 0;
    double sum = 0;
    for (const float value : std::span(data->values).first(count)) {
      bits += static_cast<std::uint32_t>(passes) * std::bit_cast<std::uint32_t>(value);
      sum += static_cast<double>(passes) * value;
    }
    const Operands operands{nullptr, data->values.data(), ones->values.data(), 0, count, passes};
    for (const LoopVariant& variant : every_variant(Stores::ordinary)) {
      CAPTURE(variant.isa.name, variant.streams, variant.prefetch, count, passes);
      CHECK(read_loop(variant)(operands) == bits);
      CHECK(sum_loop(variant)(operands) == sum);
      CHECK(dot_loop(variant)(operands) == sum);
    }
  }
}

TEST_CASE("a loop that stores makes every pass") {
  constexpr std::size_t count = 1039;
  const auto array = std::make_unique<Array>();
  const std::span<float> data = std::span(array->values).first(count);
  for (const auto& variant : every_variant(GENERATE(Stores::ordinary, Stores::nontemporal))) {
    CAPTURE(variant.isa.name, variant.streams, variant.prefetch, variant.stores);
    std::ranges::fill(data, 1);
    scale_loop(variant)({data.data(), data.data(), nullptr, 2, count, 5});
    CHECK(std::ranges::count(data, 32) == std::ssize(data));
  }
}

TEST_CASE("each ISA runs code of its own, and only real non-temporal stores are offered") {
  std::vector<Loop> loops;
  for (const Isa& isa : supported_isas()) {
    CHECK(find_isa(isa.name).target == isa.target);
    CHECK(std::ranges::count(loops, read_loop({isa})) == 0);
    loops.push_back(read_loop({isa}));
    const bool offered = write_loop({.isa = isa, .stores = Stores::nontemporal}) != nullptr;
    CHECK(offered == (isa.name != "neon" && isa.name != "scalar"));
    CHECK(isa.has_nontemporal_stores == offered);
  }
  constexpr std::int64_t portable = std::int64_t{1} << 61U;  // HWY_EMU128.
  CHECK_FALSE(isa_of(portable).has_nontemporal_stores);
  CHECK_FALSE(loops.empty());
  CHECK_THROWS_AS(find_isa("mmx"), UsageError);
}

#ifdef __x86_64__
TEST_CASE("asking for SSE4 gives 128-bit code, under the name of the target that was compiled") {
  if (!__builtin_cpu_supports("avx2")) SKIP("an older CPU may lack a part of SSE4");
  const Isa isa = find_isa("sse4");
  CHECK_THAT(isa.name, mentions("sse"));
  CHECK(std::ranges::count(supported_isas(), isa.target, &Isa::target) == 1);
  CHECK(isa_of(isa.target).name == isa.name);
}
#endif

}  // namespace
}  // namespace cubeprobe
