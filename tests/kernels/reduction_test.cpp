// Reductions on every SIMD target that can run here, against plain code.
#include "kernels/reduce/reduction.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "lib/machine/affinity.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/plain_reduction.hpp"
#include "support/reductions.hpp"

namespace cubeprobe {
namespace {

struct Reducing : TestCpu {
  // If the pool listed a CPU twice, barriers would spin in wait for a worker on their own CPU.
  Reducing() : TestCpu(std::min<std::size_t>(3, thread_affinity().size())) {}

  std::vector<long double> reduce(const Problem& problem, Buffer& input, const Strategy& strategy,
                                  const FoldVariant& variant, std::size_t workers = 3) {
    const ReducePlan plan = plan_reduction(problem, cpu_properties(workers), strategy);
    return outputs_after(device, problem, [&](Buffer& output) {
      Launcher launcher(device);
      bind_reduction(launcher, plan, input, 0, output, 0);
      launcher.launch(*reduce_kernel(plan, variant), plan.shape());
    });
  }
};

TEST_CASE_METHOD(Reducing, "every op, type, routine and SIMD target agrees with plain code") {
  const Pool::CallerPin caller_pin(pool);
  for (std::uint32_t seed = 0; seed < 48 * 16; ++seed) {
    std::mt19937_64 random(seed);
    const Problem problem =
        random_problem(random, static_cast<ReduceOp>(seed % 8), reducible_types.at(seed / 8 % 6));
    const std::vector<std::byte> bytes = random_elements(random, problem);
    const std::vector<long double> expected =
        plain_reduction(problem, decoded(bytes, problem.type));
    const auto input = buffer_of(device, bytes);
    for (const Isa& isa : supported_isas()) {
      const Strategy strategy{random() % 2 == 0 ? Routine::unit : Routine::cube};
      const FoldVariant variant{isa, std::array{1U, 4U, 8U}.at(random() % 3),
                                static_cast<Prefetch>(random() % 3)};
      CAPTURE(seed, name_of(problem.op), name_of(problem.type), problem.input.shape,
              problem.input.strides, problem.axis, isa.name, strategy.routine);
      REQUIRE(difference(problem, reduce(problem, *input, strategy, variant, 1 + random() % 3),
                         expected)
                  .empty());
    }
  }
}

TEST_CASE_METHOD(Reducing, "columns agree with plain code whatever rows the last band has") {
  const Pool::CallerPin caller_pin(pool);
  const ReduceOp op = GENERATE(ReduceOp::sum, ReduceOp::max, ReduceOp::argmin);
  for (std::uint64_t rows = 2; rows <= 44; ++rows) {
    std::mt19937_64 random(rows);
    const Problem problem{op, ElementType::f32, contiguous({rows, 1061}), 0};
    const std::vector<std::byte> bytes = random_elements(random, problem);
    const std::vector<long double> expected =
        plain_reduction(problem, decoded(bytes, problem.type));
    const auto input = buffer_of(device, bytes);
    for (const Isa& isa : supported_isas()) {
      for (const unsigned streams : {4U, 8U}) {
        CAPTURE(name_of(op), rows, isa.name, streams);
        REQUIRE(
            difference(problem, reduce(problem, *input, {}, {isa, streams}, 1), expected).empty());
      }
    }
  }
}

TEST_CASE_METHOD(Reducing, "forced blueprints with surplus cubes and crowded ones give the same") {
  std::mt19937_64 random(GENERATE(1U, 2U));
  const Problem problem{ReduceOp::argmin, ElementType::f32, contiguous({3, 2100, 37}),
                        GENERATE(1U, 2U)};
  const std::vector<std::byte> bytes = random_elements(random, problem);
  const auto input = buffer_of(device, bytes);
  const Strategy strategy{
      GENERATE(Routine::unit, Routine::cube),
      {.cube_size = Extent{2, 3}, .cube_count = Extent{5, 3, 2}, .idle = IdleMode::mask}};
  CHECK(reduce(problem, *input, strategy, {supported_isas().front()}) ==
        plain_reduction(problem, decoded(bytes, problem.type)));
}

// Enough matrices, or rows enough in one, for every way to stack them.
Problem stacked_problem(std::mt19937_64& random, ReduceOp op, ElementType type) {
  const auto extent = [&](double bits) {
    return static_cast<std::uint64_t>(std::exp2(std::uniform_real_distribution(0.0, bits)(random)));
  };
  const std::uint64_t columns = random() % 3 == 0 ? 1 : extent(7);
  const std::uint64_t rows = 1 + extent(random() % 2 == 0 ? 5 : 14 - std::log2(columns));
  return {op, type, contiguous({1 + extent(9) % (30'000 / rows / columns + 1), rows, columns}), 1};
}

TEST_CASE_METHOD(Reducing, "stacks of narrow matrices agree with plain code") {
  const Pool::CallerPin caller_pin(pool);
  for (std::uint32_t seed = 0; seed < 48 * 20; ++seed) {
    std::mt19937_64 random(seed);
    const Problem problem =
        stacked_problem(random, static_cast<ReduceOp>(seed % 8), reducible_types.at(seed / 8 % 6));
    // One NaN or infinity sends a whole stack to the other folds, so most cases have none.
    const std::vector<std::byte> bytes = random_elements(random, problem, /*finite=*/seed % 5 != 0);
    const std::vector<long double> expected =
        plain_reduction(problem, decoded(bytes, problem.type));
    const auto input = buffer_of(device, bytes);
    for (const Isa& isa : supported_isas()) {
      const Strategy strategy{random() % 4 == 0 ? Routine::cube : Routine::unit};
      CAPTURE(seed, name_of(problem.op), name_of(problem.type), problem.input.shape, isa.name);
      const FoldVariant variant{isa, 4, static_cast<Prefetch>(random() % 3)};
      REQUIRE(difference(problem, reduce(problem, *input, strategy, variant, 1), expected).empty());
    }
  }
}

TEST_CASE_METHOD(Reducing, "matrices that overlap in memory are stacked too") {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  const Problem problem{ReduceOp::sum, ElementType::f32, {{200, 3, 4}, {2, 7, 1}}, 1};
  const std::vector<std::byte> bytes = random_elements(random, problem, /*finite=*/true);
  for (const Isa& isa : supported_isas()) {
    CHECK(reduce(problem, *buffer_of(device, bytes), {}, {isa}, 1) ==
          plain_reduction(problem, decoded(bytes, problem.type)));
  }
}

TEST_CASE_METHOD(Reducing, "outputs that bypass the caches are right for every type") {
  // The rows repeat, so a small buffer stands for a large input.
  const ReduceOp op = GENERATE(ReduceOp::sum, ReduceOp::mean, ReduceOp::argmax);
  for (const ElementType type : {ElementType::f32, ElementType::f64, ElementType::i32}) {
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
    const Problem one{op, type, contiguous({3, 2101}), 0};
    const std::vector<std::byte> bytes = random_elements(random, one, /*finite=*/true);
    const std::vector<long double> expected = plain_reduction(one, decoded(bytes, type));
    const Problem many{op, type, {{2700, 3, 2101}, {0, 2101, 1}}, 1};
    const auto found = reduce(many, *buffer_of(device, bytes), {}, {supported_isas().front()});
    CHECK(difference(one, std::span(found).first(2101), expected).empty());
    CHECK(difference(one, std::span(found).last(2101), expected).empty());
  }
}

TEST_CASE("words are written at every alignment and length, and nothing around them changes") {
  std::array<std::uint32_t, 60> words{};
  std::iota(words.begin(), words.end(), std::bit_cast<std::uint32_t>(6.0F));
  const Stores stores = GENERATE(Stores::ordinary, Stores::nontemporal);
  const auto check = [&]<typename Out>(Conversion conversion, Out (*convert)(std::uint32_t)) {
    for (const Isa& isa : supported_isas()) {
      for (std::size_t first = 0; first < 16; ++first) {
        for (std::size_t count = 0; count <= words.size(); ++count) {
          std::vector<Out> out(80, 7);
          std::vector<Out> expected = out;
          std::ranges::transform(std::span(words).first(count), &expected[first], convert);
          word_writer(isa, stores, conversion)(words.data(), count, 3,
                                               reinterpret_cast<std::byte*>(&out[first]));
          REQUIRE(out == expected);
        }
      }
    }
  };
  check(Conversion::none, +[](std::uint32_t word) { return word; });
  check(Conversion::widen, +[](std::uint32_t word) { return std::uint64_t{word}; });
  check(Conversion::divide, +[](std::uint32_t word) { return std::bit_cast<float>(word) / 3; });
}

TEST_CASE_METHOD(Reducing, "the error of a float sum doesn't grow with its length") {
  // Added one by one in f32, the longest of these would stop growing at a third of its total.
  const auto input = buffer_of(device, std::vector(4096, 0.1F));
  for (const Isa& isa : supported_isas()) {
    for (const Problem& problem : {Problem{.input = {{std::uint64_t{1} << 26U}, {0}}},
                                   Problem{.input = {{std::uint64_t{1} << 22U, 2}, {0, 1}}}}) {
      if (problem.outputs() == 1 && isa.name != supported_isas().front().name) continue;
      const long double sum = reduce(problem, *input, {}, {isa}).front();
      CHECK(std::abs(sum / (static_cast<long double>(problem.length()) * 0.1F) - 1) < 2e-5);
    }
  }
}

// It takes 4 GiB, so only `scripts/test --all` runs it.
TEST_CASE_METHOD(Reducing, "a tensor of more than 2^32 elements is reduced to its end",
                 "[.large]") {
  const std::uint64_t rows = 65537;
  const std::uint64_t columns = 65539;
  const std::uint64_t count = rows * columns;
  const auto input = device.allocate(count, std::nullopt);
  const std::vector<std::int8_t> row(columns, 3);
  for (std::uint64_t at = 0; at < count; at += columns) input->upload<std::int8_t>(at, row);
  input->upload<std::int8_t>(count - 2, std::array<std::int8_t, 2>{9, 9});
  const auto last = [&](ReduceOp op, const Dims& shape, std::size_t axis) {
    return reduce({op, ElementType::i8, contiguous(shape), axis}, *input, {Routine::cube},
                  {supported_isas().front()})
        .back();
  };
  CHECK(last(ReduceOp::sum, {count}, 0) == 3 * count + 12);
  CHECK(last(ReduceOp::argmax, {count}, 0) == count - 2);
  CHECK(last(ReduceOp::argmax, {rows, columns}, 0) == rows - 1);
  CHECK(last(ReduceOp::argmax, {rows, columns}, 1) == columns - 2);
}

}  // namespace
}  // namespace cubeprobe
