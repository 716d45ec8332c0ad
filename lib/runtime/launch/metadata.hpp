// What a kernel is told about its arrays, as one table of numbers.
//
// The table opens with where each binding's record starts. A record is its rank, its buffer length
// (the elements from its first to its last), its length in whole vectors, its shape and its
// strides. The numbers have 32 bits if every one of them, and so every index, fits; else 64.
#pragma once

#include <span>
#include <vector>

#include "lib/base/units.hpp"
#include "lib/runtime/launch/bindings.hpp"

namespace cubeprobe {

class Metadata {
 public:
  class Record {
   public:
    Record(const Metadata& table, std::size_t binding)
        : table_(&table), at_(table.number(binding)) {}

    [[nodiscard]] std::size_t rank() const { return table_->number(at_); }
    [[nodiscard]] std::uint64_t buffer_length() const { return table_->number(at_ + 1); }
    [[nodiscard]] std::uint64_t vectors() const { return table_->number(at_ + 2); }
    [[nodiscard]] std::uint64_t shape(std::size_t axis) const {
      return table_->number(at_ + 3 + axis);
    }
    [[nodiscard]] std::uint64_t stride(std::size_t axis) const { return shape(rank() + axis); }

   private:
    const Metadata* table_;
    std::size_t at_;
  };

  // For bindings whose layouts have been validated.
  Metadata(std::span<const Binding> bindings, Bytes vector_bytes);

  [[nodiscard]] unsigned address_bits() const { return wide_ ? 64 : 32; }
  // A 64-bit number takes two words, the low one first.
  [[nodiscard]] std::span<const std::uint32_t> words() const { return words_; }

 private:
  [[nodiscard]] std::uint64_t number(std::size_t index) const {
    return wide_ ? words_[2 * index] | std::uint64_t{words_[2 * index + 1]} << 32U : words_[index];
  }

  std::vector<std::uint32_t> words_;
  bool wide_ = false;
};

}  // namespace cubeprobe
