// Prints where a host has put this guest's vCPUs now, as a report's `host_placement` does.
#include "lib/machine/placement.hpp"

#include <cstdio>

#include "lib/machine/discover.hpp"
#include "probes/support/cpu/host_context.hpp"

int main() try {
  using namespace cubeprobe;
  const Machine machine = usable_machine(discover_topology(), read_limits(), {});
  const std::span<const Cpu> cpus = first_cpus(machine, full_launch(machine));
  Pool pool(cpu_ids(cpus), {});
  const Pool::CallerPin caller_pin(pool);
  probes::HostContext context(pool, cpus, {});
  const auto seen = cpus.size() < 2 ? std::nullopt : context.witness_placement();
  if (seen) {
    fmt::print("{{\"latency\": {}, \"shares_cores\": {}}}\n", seen->latency.count(),
               seen->shares_cores);
  } else {
    fmt::print("{{}}\n");
  }
} catch (const std::exception& error) {
  std::ignore = std::fputs(error.what(), stderr);
  return 2;
}
