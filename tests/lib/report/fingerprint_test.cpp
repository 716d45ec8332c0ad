#include "lib/report/fingerprint.hpp"

#include <set>

#include "lib/base/number_list.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

Machine job_on(const std::string& cpus) {
  return imagined_machine("pack:2 numa:1 l3:2 core:2 pu:2", {.cpu_list = parse_number_list(cpus)});
}

TEST_CASE("alike CPUs have one fingerprint, whatever their ids, kernel or boot") {
  const std::string first = cpu_fingerprint(job_on("0-3"), {});
  CHECK(cpu_fingerprint(job_on("8-11"), {.kernel = "7.0", .governor = "powersave"}) == first);
  CHECK(cpu_fingerprint(job_on("0-4"), {}) == cpu_fingerprint(job_on("11-15"), {}));
  CHECK(nominal_memory(23 * gib + 500 * mib) == 24 * gib);
  CHECK(nominal_memory(23 * gib + 431 * mib) == 24 * gib);
  CHECK(nominal_memory(754 * gib) == 768 * gib);
}

TEST_CASE("all that changes the answer changes the fingerprint") {
  std::set<std::string> seen;
  const auto is_new = [&](const Machine& machine, const Conditions& conditions = {}) {
    return seen.insert(cpu_fingerprint(machine, conditions)).second;
  };
  // Two siblings, two cores, two clusters, two packages.
  for (const char* cpus : {"0,1", "0,2", "0,4", "0,8"}) CHECK(is_new(job_on(cpus)));
  Machine machine = job_on("0,1");
  CHECK(is_new(machine, {.simd_features = {"avx2"}}));
  CHECK(is_new(machine, {.cpu_signature = "25-17"}));
  machine.limits.quota = CpuQuota{1.5};
  CHECK(is_new(machine));
  machine.topology.memory *= 2;
  CHECK(is_new(machine));
  machine.topology.model = "another";
  CHECK(is_new(machine));
  machine.topology.cpus.back().kind = 1;
  CHECK(is_new(machine));
}

}  // namespace
}  // namespace cubeprobe
