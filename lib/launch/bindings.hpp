// What a kernel is given: arrays within device buffers, and scalars.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <stdexcept>
#include <vector>

#include "lib/launch/element.hpp"

namespace cubeprobe {

class Buffer;

// A launch that its device can't run, or a kernel given other bindings than it expects.
struct LaunchError : std::logic_error {
  using std::logic_error::logic_error;
};

struct ArrayBinding {
  Buffer* buffer = nullptr;
  ElementType type{};
  std::uint64_t offset = 0;  // In elements, like the length.
  std::uint64_t length = 0;
};

template <typename T>
ArrayBinding array_of(Buffer& buffer, std::uint64_t offset, std::uint64_t length) {
  return {&buffer, element_type<T>(), offset, length};
}

// Each type's values in the order given, packed in 64-bit words.
class Scalars {
 public:
  template <typename T>
  void append(T value) {
    Group& group = groups_[static_cast<std::size_t>(element_type<T>())];
    const std::size_t at = group.count++ * sizeof(T);
    group.words.resize(at / sizeof(std::uint64_t) + 1);
    std::memcpy(&std::as_writable_bytes(std::span(group.words))[at], &value, sizeof(T));
  }

  // The `index`th scalar of its type.
  template <typename T>
  [[nodiscard]] T get(std::size_t index) const {
    const Group& group = groups_[static_cast<std::size_t>(element_type<T>())];
    if (index >= group.count) throw LaunchError("the kernel reads a scalar that was not bound");
    T value{};
    std::memcpy(&value, &std::as_bytes(std::span(group.words))[index * sizeof(T)], sizeof(T));
    return value;
  }

 private:
  struct Group {
    std::vector<std::uint64_t> words;
    std::size_t count = 0;
  };
  std::array<Group, element_type_count> groups_;
};

struct Bindings {
  std::vector<ArrayBinding> inputs;
  std::vector<ArrayBinding> outputs;
  Scalars scalars;
};

}  // namespace cubeprobe
