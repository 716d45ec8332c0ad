#include "lib/machine/read_platform.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("the CPU's temperature is read under any of its drivers' names, and no other device's") {
  const std::string driver = GENERATE("k10temp", "zenpower", "cpu0_thermal", "nvme");
  const ScratchFolder root;
  root.write("sys/class/hwmon/hwmon0/name", driver);
  root.write("sys/class/hwmon/hwmon0/temp1_input", "88500");
  CHECK(read_cpu_temperature(root.path()).value_or(0) == (driver == "nvme" ? 0 : 88.5));
}

}  // namespace
}  // namespace cubeprobe
