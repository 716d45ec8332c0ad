#include <array>

#include "lib/base/error.hpp"
#include "lib/runtime/launch/metadata.hpp"
#include "lib/runtime/launch/scalars.hpp"
#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("scalars of all twelve types are grouped in a fixed order and packed in words") {
  Scalars scalars;
  scalars.append(2.0);
  scalars.append(1.0F);
  scalars.append(Bf16{0xb1});
  scalars.append(F16{0xf1});
  scalars.append(std::int64_t{-1});
  scalars.append(std::int32_t{-2});
  scalars.append(std::int16_t{-3});
  scalars.append(std::int8_t{-4});
  scalars.append(std::uint64_t{0x64});
  for (const std::uint32_t value : {1U, 2U, 3U}) scalars.append(value);
  scalars.append(std::uint16_t{0x16});
  for (std::uint8_t value = 1; value <= 9; ++value) scalars.append(value);
  scalars.append(F16{0xf2});

  const std::vector<std::uint64_t> packed{0x0807060504030201,
                                          9,
                                          0x16,
                                          0x200000001,
                                          3,
                                          0x64,
                                          0xfc,
                                          0xfffd,
                                          0xfffffffe,
                                          UINT64_MAX,
                                          0xf200f1,
                                          0xb1,
                                          0x3f800000,
                                          0x4000000000000000};
  CHECK(std::vector(scalars.words().begin(), scalars.words().end()) == packed);
  CHECK(scalars.get<std::uint8_t>(8) == 9);
  CHECK(scalars.get<std::int16_t>(0) == -3);
  CHECK(scalars.get<F16>(1).bits == 0xf2);
  CHECK(scalars.get<double>(0) == 2.0);
  CHECK_THROWS_AS(scalars.get<float>(1), LaunchError);
}

TEST_CASE("metadata lists each binding's rank, lengths, shape and strides") {
  const std::array bindings{Binding{.type = ElementType::f32, .layout = {{5, 7}, {20, 2}}},
                            Binding{.type = ElementType::i8, .layout = {{40}, {1}}}};
  const Metadata metadata(bindings, 16);
  CHECK(std::vector(metadata.words().begin(), metadata.words().end()) ==
        std::vector<std::uint32_t>{2, 9, 2, 93, 8, 5, 7, 20, 2, 1, 40, 2, 40, 1});
}

TEST_CASE("addresses have 32 bits only where every index fits") {
  constexpr std::uint64_t limit = UINT32_MAX;
  const auto [layout, bits] =
      GENERATE(table<TensorLayout, unsigned>({{{{limit}, {1}}, 32},
                                              {{{limit + 1}, {1}}, 64},
                                              {{{2}, {limit}}, 64},
                                              {{{1U << 16U, 1U << 16U}, {0, 1}}, 64}}));
  const Metadata metadata(std::array{Binding{.type = ElementType::f32, .layout = layout}}, 64);
  const Metadata::Record record(metadata, 0);
  CHECK(metadata.address_bits() == bits);
  CHECK(record.rank() == layout.shape.size());
  CHECK(record.shape(0) == layout.shape[0]);
  CHECK(record.stride(0) == layout.strides[0]);
  CHECK(record.buffer_length() == extent_of(layout));
  CHECK(record.vectors() == element_count(layout.shape).value_or(0) / 16);
}

TEST_CASE("shapes are read as people type them, and bad ones are refused with their cause") {
  CHECK(parse_dims("8192x8192") == Dims{8192, 8192});
  CHECK(parse_dims(" 16 X 4M ") == Dims{16, 4 * mib});
  CHECK(parse_dims("5g") == Dims{5 * gib});
  for (const char* text : {"", "x", "4x", "-4", "4.5", "4MB", "M", "4*4"}) {
    CHECK_THROWS_WITH(parse_dims(text), mentions("is not a shape"));
  }
  CHECK_THROWS_WITH(parse_dims("4x0"), mentions("empty"));
  CHECK_THROWS_WITH(parse_dims("1x1x1x1x1x1x1x1x1"), mentions("limit of 8"));
  for (const char* text : {"4Gx4G", "17179869184G", "99999999999999999999"}) {
    CHECK_THROWS_WITH(parse_dims(text), mentions("overflows"));
  }
}

}  // namespace
}  // namespace cubeprobe
