#include "lib/runtime/launch/metadata.hpp"

#include <algorithm>

namespace cubeprobe {

Metadata::Metadata(std::span<const Binding> bindings, Bytes vector_bytes) {
  std::vector<std::uint64_t> numbers(bindings.size());
  std::uint64_t most_elements = 0;  // A broadcast tensor has more elements than its buffer.
  for (std::size_t index = 0; index < bindings.size(); ++index) {
    const auto& [shape, strides] = bindings[index].layout;
    const std::uint64_t elements = element_count(shape).value_or(0);
    const std::uint64_t lanes =
        std::max<Bytes>(vector_bytes / element_bytes(bindings[index].type), 1);
    most_elements = std::max(most_elements, elements);
    numbers[index] = numbers.size();
    numbers.insert(numbers.end(),
                   {shape.size(), extent_of(bindings[index].layout).value_or(0), elements / lanes});
    numbers.insert(numbers.end(), shape.begin(), shape.end());
    numbers.insert(numbers.end(), strides.begin(), strides.end());
  }
  const auto too_large = [](std::uint64_t number) { return number > UINT32_MAX; };
  wide_ = too_large(most_elements) || std::ranges::any_of(numbers, too_large);
  for (const std::uint64_t number : numbers) {
    words_.push_back(static_cast<std::uint32_t>(number));
    if (wide_) words_.push_back(static_cast<std::uint32_t>(number >> 32U));
  }
}

}  // namespace cubeprobe
