// The types that arrays and scalars can have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace cubeprobe {

// Scalars reach a kernel grouped by type, in this order.
enum class ElementType { u64, f32 };
inline constexpr std::size_t element_type_count = 2;

template <typename T>
constexpr ElementType element_type() {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, std::uint64_t>) {
    return ElementType::u64;
  } else {
    static_assert(std::is_same_v<Plain, float>, "not an element type");
    return ElementType::f32;
  }
}

constexpr std::size_t element_bytes(ElementType type) {
  return type == ElementType::u64 ? sizeof(std::uint64_t) : sizeof(float);
}

}  // namespace cubeprobe
