#include "lib/machine/conditions.hpp"

#include <unistd.h>

#include "lib/machine/activity.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("the CPU's signature and SIMD features are read on x86 and on Arm") {
  const ScratchFolder root;
  root.write("proc/cpuinfo",
             "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 17\nmodel name\t: EPYC\n"
             "stepping\t: 1\nflags\t\t: fpu sse2 smep avx2 ibrs\n\nvendor_id\t: other\n");
  CHECK(read_conditions({}, root.path()).cpu_signature == "AuthenticAMD-25-17-1");
  CHECK(read_conditions({}, root.path()).simd_features == std::vector<std::string>{"avx2", "sse2"});
  root.write("proc/cpuinfo",
             "Features\t: fp asimd aes sve\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n");
  CHECK(read_conditions({}, root.path()).cpu_signature == "0x41-0xd4f");
  CHECK(read_conditions({}, root.path()).simd_features == std::vector<std::string>{"asimd", "sve"});
}

TEST_CASE("the governor is the usable CPUs', and a mouse's battery is no power source") {
  const ScratchFolder root;
  root.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
  root.write("sys/devices/system/cpu/cpu3/cpufreq/scaling_governor", "performance\n");
  CHECK(read_conditions(std::vector{Cpu{.id = 3}}, root.path()).governor == "performance");

  const auto source = [&] { return read_conditions({}, root.path()).power_source; };
  root.write("sys/class/power_supply/mouse/type", "Battery\n");
  root.write("sys/class/power_supply/mouse/scope", "Device\n");
  CHECK(source().empty());
  root.write("sys/class/power_supply/BAT0/type", "Battery\n");
  root.write("sys/class/power_supply/AC/online", "0\n");
  CHECK(source() == "battery");
  root.write("sys/class/power_supply/AC/online", "1\n");
  CHECK(source() == "mains");
}

TEST_CASE("load counts on every CPU and on the workers' cores, and stolen time on their own CPUs") {
  const ScratchFolder root;
  const std::vector<Cpu> workers{{.id = 1, .siblings = {2}}};
  const auto activity = [&] {
    return activity_around(workers, read_cpu_counters({}, root.path()));
  };
  root.write("proc/stat", "cpu  0 0 0 0 0 0 0 0\n");
  const Activity before = activity();
  root.write("proc/stat",
             "cpu  12000000 0 1000000 7000000 0 0 0 800\n"
             "cpu0 9000000 0 1000000 0 0 0 0 500\n"
             "cpu1 0 0 0 7000000 0 0 0 300\n"
             "cpu2 3000000 0 0 0 0 0 0 0\n");
  const Activity during = activity() - before;
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  CHECK(during.others.count() * ticks_per_second == Approx(13e6).epsilon(0.01));
  CHECK(during.on_worker_cores.count() * ticks_per_second == Approx(3e6).epsilon(0.01));
  CHECK(during.stolen.count() * ticks_per_second == Approx(300));
}

TEST_CASE("the kernel has the clock of a process's own ticks") {
  const Seconds before = read_cpu_counters({}).own;
  const Seconds start = thread_cpu_time();
  // It would stay at 0 on a kernel that refused the clock's id.
  while (read_cpu_counters({}).own == before && thread_cpu_time() - start < Seconds(10)) continue;
  CHECK(read_cpu_counters({}).own > before);
}

}  // namespace
}  // namespace cubeprobe
