// The parts of device buffers that a kernel is given: arrays, tensors and tensor maps.
#pragma once

#include <cstring>
#include <optional>

#include "lib/runtime/launch/element.hpp"
#include "lib/runtime/launch/tensor.hpp"

namespace cubeprobe {

class Buffer;

// What makes a tensor a tensor map: it is accessed by tiles, and reads past its edge give `fill`.
struct Tiling {
  Dims tile;
  std::uint64_t fill_bits = 0;

  template <typename T>
  [[nodiscard]] T fill() const {
    T value{};
    std::memcpy(&value, &fill_bits, sizeof(T));
    return value;
  }
};

struct Binding {
  Buffer* buffer = nullptr;
  ElementType type{};
  std::uint64_t offset = 0;  // In elements.
  TensorLayout layout;
  std::optional<Tiling> tiling;
};

template <typename T>
Binding array_of(Buffer& buffer, std::uint64_t offset, std::uint64_t length) {
  return {&buffer, element_type<T>(), offset, {{length}, {1}}};
}

inline Binding tensor_of(Buffer& buffer, ElementType type, std::uint64_t offset,
                         TensorLayout layout) {
  return {&buffer, type, offset, std::move(layout)};
}

template <typename T>
Binding tensor_map_of(Buffer& buffer, std::uint64_t offset, TensorLayout layout, Dims tile,
                      T fill) {
  Tiling tiling{std::move(tile)};
  std::memcpy(&tiling.fill_bits, &fill, sizeof(T));
  return {&buffer, element_type<T>(), offset, std::move(layout), tiling};
}

}  // namespace cubeprobe
