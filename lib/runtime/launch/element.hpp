// The types that arrays and scalars can have.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace cubeprobe {

// IEEE binary16, and the upper half of an f32. Only kernels compute with them.
struct F16 {
  std::uint16_t bits = 0;
};
struct Bf16 {
  std::uint16_t bits = 0;
};

// Scalars reach a kernel grouped by type, in this order.
enum class ElementType { u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64 };
using ElementTypes =
    std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t, std::int16_t,
               std::int32_t, std::int64_t, F16, Bf16, float, double>;
inline constexpr std::size_t element_type_count = std::tuple_size_v<ElementTypes>;

template <typename T, std::size_t Index = 0>
constexpr ElementType element_type() {
  if constexpr (std::is_same_v<std::remove_const_t<T>, std::tuple_element_t<Index, ElementTypes>>) {
    return static_cast<ElementType>(Index);
  } else {
    return element_type<T, Index + 1>();
  }
}

constexpr std::size_t element_bytes(ElementType type) {
  constexpr auto sizes =
      std::apply([](auto... each) { return std::array{sizeof(each)...}; }, ElementTypes{});
  return sizes.at(static_cast<std::size_t>(type));
}

constexpr std::string_view name_of(ElementType type) {
  constexpr std::array<std::string_view, element_type_count> names{
      "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"};
  return names.at(static_cast<std::size_t>(type));
}

constexpr bool is_float(ElementType type) {
  return type >= ElementType::f16;
}

}  // namespace cubeprobe
