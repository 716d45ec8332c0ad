// A kernel's scalars: grouped by type, each group in the order given and packed in 64-bit words.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <stdexcept>
#include <vector>

#include "lib/runtime/launch/element.hpp"

namespace cubeprobe {

// A launch that its device can't run, or a kernel given other bindings than it expects.
struct LaunchError : std::logic_error {
  using std::logic_error::logic_error;
};

class Scalars {
 public:
  template <typename T>
  void append(T value) {
    constexpr auto type = static_cast<std::size_t>(element_type<T>());
    const std::size_t at = first_word_[type] * word_bytes + counts_[type]++ * sizeof(T);
    if (at % word_bytes == 0) {
      words_.insert(words_.begin() + static_cast<std::ptrdiff_t>(at / word_bytes), 0);
      for (std::size_t& later : std::span(first_word_).subspan(type + 1)) ++later;
    }
    std::memcpy(&std::as_writable_bytes(std::span(words_))[at], &value, sizeof(T));
  }

  // The `index`th scalar of its type.
  template <typename T>
  [[nodiscard]] T get(std::size_t index) const {
    constexpr auto type = static_cast<std::size_t>(element_type<T>());
    if (index >= counts_[type]) throw LaunchError("the kernel reads a scalar that was not bound");
    T value{};
    std::memcpy(static_cast<void*>(&value),
                &std::as_bytes(words())[first_word_[type] * word_bytes + index * sizeof(T)],
                sizeof(T));
    return value;
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }

 private:
  static constexpr std::size_t word_bytes = sizeof(std::uint64_t);

  std::vector<std::uint64_t> words_;
  std::array<std::size_t, element_type_count> first_word_{};
  std::array<std::size_t, element_type_count> counts_{};
};

}  // namespace cubeprobe
