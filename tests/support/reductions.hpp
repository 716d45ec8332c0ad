// The property test of reductions, for any device.
#pragma once

#include <functional>
#include <random>

#include "kernels/reduce/problem.hpp"
#include "lib/runtime/launch/device.hpp"

namespace cubeprobe {

// Around a vector, a group of vectors, a band, a block and a tile. In any order of dimensions, with
// gaps and broadcasts.
Problem random_problem(std::mt19937_64& random, ReduceOp op, ElementType type);
// Few distinct values, so that there are ties. Sums and products of them are exact in any order.
std::vector<std::byte> random_elements(std::mt19937_64& random, const Problem& problem,
                                       bool finite = false);

// What `reduce` leaves in a buffer for the outputs. It throws if the element after them was
// changed.
std::vector<long double> outputs_after(Device& device, const Problem& problem,
                                       const std::function<void(Buffer&)>& reduce);
// The first output that differs by more than the rounding of a mean, if any.
std::string difference(const Problem& problem, std::span<const long double> found,
                       std::span<const long double> expected);

template <typename T>
std::unique_ptr<Buffer> buffer_of(Device& device, const std::vector<T>& values) {
  auto buffer = device.allocate(values.size() * sizeof(T), std::nullopt);
  buffer->template upload<T>(0, values);
  return buffer;
}

}  // namespace cubeprobe
