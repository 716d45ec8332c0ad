// Each parser that the project wrote, as a function of any bytes. libFuzzer drives them, and so
// does a short seeded test.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cubeprobe {

struct FuzzTarget {
  std::string name;
  // False if it refuses the input, which is a right answer. Whatever it throws is a fault.
  bool (*run)(std::string_view input);
  std::vector<std::string> seeds;
};

const std::vector<FuzzTarget>& fuzz_targets();

}  // namespace cubeprobe
