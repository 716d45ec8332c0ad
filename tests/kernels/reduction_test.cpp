// Reductions on every SIMD target that can run here, against plain code.
#include "kernels/reduce/reduction.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "plain_reduction.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

struct Reducing : TestCpu {
  Reducing() : TestCpu(3) {}

  std::vector<long double> reduce(const Problem& problem, Buffer& input, const Strategy& strategy,
                                  const FoldVariant& variant, std::size_t workers = 3) {
    const ElementType type = output_type(problem.op, problem.type);
    // One more, which must be left alone.
    std::vector<std::byte> bytes((problem.outputs() + 1) * element_bytes(type), std::byte{0x55});
    const auto output = device.allocate(bytes.size(), std::nullopt);
    output->upload<std::byte>(0, bytes);
    const ReducePlan plan = plan_reduction(problem, cpu_properties(workers), strategy);
    Launcher launcher(device);
    bind_reduction(launcher, plan, input, 0, *output, 0);
    launcher.launch(*reduce_kernel(plan, variant), plan.shape());
    output->download<std::byte>(0, bytes);
    REQUIRE(std::ranges::count(std::span(bytes).last(element_bytes(type)), std::byte{0x55}) ==
            std::ssize(bytes) / static_cast<std::ptrdiff_t>(problem.outputs() + 1));
    std::vector<long double> values = decoded(bytes, type);
    values.pop_back();
    return values;
  }

  template <typename T>
  std::unique_ptr<Buffer> buffer_of(const std::vector<T>& values) {
    auto buffer = device.allocate(values.size() * sizeof(T), std::nullopt);
    buffer->template upload<T>(0, values);
    return buffer;
  }
};

// Around a vector, a group of vectors, a band, a block and a tile. In any order of dimensions, with
// gaps and broadcasts.
Problem random_problem(std::mt19937_64& random, ReduceOp op, ElementType type) {
  constexpr std::array<std::uint64_t, 18> extents{1,  1,  2,  3,   4,   7,    8,    16,    16,
                                                  17, 33, 64, 131, 600, 1025, 2100, 16385, 33001};
  Problem problem{op, type};
  auto& [shape, strides] = problem.input;
  do {
    shape.resize(1 + random() % 3);
    for (std::uint64_t& extent : shape) extent = extents.at(random() % extents.size());
  } while (element_count(shape) > 70'000U);
  problem.axis = random() % shape.size();
  if (const std::size_t dim = random() % 40;
      dim < shape.size() && (dim != problem.axis || !picks(op)))
    shape[dim] = 0;

  std::vector<std::size_t> order{2, 1, 0};
  std::erase_if(order, [&](std::size_t dim) { return dim >= shape.size(); });
  if (random() % 3 == 0) std::ranges::shuffle(order, random);
  strides.resize(shape.size());
  std::uint64_t stride = random() % 8 == 0 ? 3 : 1;
  for (const std::size_t dim : order) {
    if (random() % 12 == 0) continue;
    strides[dim] = stride;
    stride = stride * shape[dim] + (random() % 4 == 0 ? 5 : 0);
  }
  return problem;
}

// Few distinct values, so that there are ties. Sums and products of them are exact in any order.
std::vector<std::byte> random_elements(std::mt19937_64& random, const Problem& problem) {
  const bool floating = is_float(problem.type);
  const double lowest =
      floating ? -HUGE_VAL : -std::ldexp(1, static_cast<int>(8 * element_bytes(problem.type)) - 1);
  const double highest = floating ? HUGE_VAL : -lowest - 1;
  std::vector<double> usual{-3, -1, -0.0, 0, 1, 2, 3};
  std::vector<double> rare{lowest, highest, floating ? std::nan("") : 0, 100};
  if (problem.op == ReduceOp::product)
    usual = floating ? std::vector{-1.0, 1.0} : std::vector{-1.0, 3.0, 5.0};
  if (problem.op == ReduceOp::product && floating) rare.back() = 2;
  if (picks(problem.op) && floating) usual.push_back(0x1p-20);  // An f16 has it as a subnormal.
  if (random() % 8 == 0) usual = {random() % 2 == 0 ? lowest : highest};
  const std::uint64_t rarity = 1 + problem.length() * (1 + random() % 4) / 2;
  std::vector<std::byte> bytes;
  for (std::uint64_t left = present(extent_of(problem.input)); left > 0; --left) {
    const std::vector<double>& from = random() % rarity == 0 ? rare : usual;
    append_encoded(bytes, from[random() % from.size()], problem.type);
  }
  return bytes;
}

// The first output that differs by more than the rounding of a mean, if any.
std::string difference(const Problem& problem, std::span<const long double> found,
                       std::span<const long double> expected) {
  const bool single = output_type(problem.op, problem.type) == ElementType::f32;
  const long double rounding = single ? 0x1p-23L : 0x1p-52L;
  for (std::size_t at = 0; at < expected.size(); ++at) {
    if (found[at] == expected[at] || (std::isnan(found[at]) && std::isnan(expected[at]))) continue;
    if (problem.op == ReduceOp::mean && std::abs(found[at] / expected[at] - 1) <= rounding)
      continue;
    return fmt::format("output {} is {} and not {}", at, found[at], expected[at]);
  }
  return {};
}

TEST_CASE_METHOD(Reducing, "every op, type, routine and SIMD target agrees with plain code") {
  const Pool::Seat seat(pool);
  for (std::uint32_t seed = 0; seed < 48 * 16; ++seed) {
    std::mt19937_64 random(seed);
    const Problem problem =
        random_problem(random, static_cast<ReduceOp>(seed % 8), reducible_types.at(seed / 8 % 6));
    const std::vector<std::byte> bytes = random_elements(random, problem);
    const std::vector<long double> expected =
        plain_reduction(problem, decoded(bytes, problem.type));
    const auto input = buffer_of(bytes);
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

TEST_CASE_METHOD(Reducing, "forced blueprints with surplus cubes and crowded ones give the same") {
  std::mt19937_64 random(GENERATE(1U, 2U));
  const Problem problem{ReduceOp::argmin, ElementType::f32, contiguous({3, 2100, 37}),
                        GENERATE(1U, 2U)};
  const std::vector<std::byte> bytes = random_elements(random, problem);
  const auto input = buffer_of(bytes);
  const Strategy strategy{
      GENERATE(Routine::unit, Routine::cube),
      {.cube_size = Extent{2, 3}, .cube_count = Extent{5, 3, 2}, .idle = IdleMode::mask}};
  CHECK(reduce(problem, *input, strategy, {supported_isas().front()}) ==
        plain_reduction(problem, decoded(bytes, problem.type)));
}

TEST_CASE_METHOD(Reducing, "the error of a float sum doesn't grow with its length") {
  // Added one by one in f32, the longest of these would stop growing at a third of its total.
  const auto input = buffer_of(std::vector(4096, 0.1F));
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
