// The page that puts a user's kernel on the machine's roofline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/base/units.hpp"
#include "lib/io/views/model/table.hpp"

namespace cubeprobe::views {

struct Roof {
  std::string name;
  double rate = 0;
};

struct KernelOnRoofline {
  std::string machine;
  std::string created_at;
  std::vector<std::string> sentences;
  Table table;
  std::vector<Roof> slopes;  // In B/s. The first is the kernel's own.
  std::optional<Roof> peak;  // Set if `flops` is.
  double traffic = 0;
  std::optional<double> flops;
  Seconds least_time{};
  std::optional<Seconds> measured_time;
};

std::string kernel_html(const KernelOnRoofline& kernel);

}  // namespace cubeprobe::views
