#include <sched.h>

#include "lib/machine/affinity.hpp"
#include "lib/machine/core_types.hpp"
#include "lib/machine/cpu_name.hpp"
#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("a processor has the best name that the machine tells") {
  const std::string arm = "CPU implementer\t: 0x41\nCPU part\t: 0xd85\n\nCPU part\t: 0xd87\n";
  CHECK(cpu_name(with_cpuinfo({}, arm)) == "Arm Cortex-X925 + Arm Cortex-A725");
  CHECK(cpu_name(with_cpuinfo({}, "model name\t: EPYC\n")) == "EPYC");
  CHECK(cpu_name({.implementer = "0x41", .parts = {"0xfff"}}) == "Arm implementer 0x41 part 0xfff");
  CHECK(cpu_name({.product = "Maker Box 9"}) == "CPU of Maker Box 9");
  CHECK(is_stand_in_name(cpu_name({})));
}

TEST_CASE("each CPU is asked for its own type of core, and the mask is then as before") {
  const std::vector<CpuId> mask = thread_affinity();
  std::vector<Cpu> cpus;
  for (const CpuId id : mask) cpus.push_back({.id = id});
  rank_by_core_type(cpus, [] { return static_cast<unsigned>(sched_getcpu()) % 2; });
  for (const Cpu& cpu : cpus) CHECK(cpu.kind == cpu.id % 2);
  CHECK(thread_affinity() == mask);
}

}  // namespace
}  // namespace cubeprobe
