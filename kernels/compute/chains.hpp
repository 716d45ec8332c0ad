// Chains of multiply-adds in registers, enough of them to keep every pipe of a core full.
#pragma once

#include <vector>

#include "kernels/isa.hpp"
#include "lib/runtime/launch/element.hpp"

namespace cubeprobe {

// Lane l of chain c starts at `start` + c + l. Each step adds `products` * a * b to it.
struct ChainOperands {
  int a = 0;  // From 0 to 127.
  int b = 0;
  int start = 0;
  std::uint64_t steps = 0;
  int one = 1;  // Passed at run time, so that the compiler can't drop a multiplication by it.
};

struct Chains {
  Isa isa;
  // Runs the chains and returns the sum of all their lanes.
  double (*loop)(const ChainOperands&) = nullptr;
  std::size_t count = 0;
  std::size_t lanes = 0;     // Lanes in one accumulator.
  std::size_t products = 1;  // Products per lane and step: more than 1 for a dot product.
  bool native = true;        // False if Highway emulates the step with other instructions.
};

// Every loop for f32, f64, f16, bf16 or i8 that this CPU can run, widest target first.
std::vector<Chains> chains_for(ElementType type);

}  // namespace cubeprobe
