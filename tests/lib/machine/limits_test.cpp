#include "lib/machine/limits.hpp"

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("in cgroup v2 the tightest limit counts, a parent's too") {
  const ScratchFolder root;
  root.write("proc/self/cgroup", "0::/pod/app:1\n");
  root.write("proc/self/mountinfo",
             "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n");
  root.write("proc/meminfo", "MemTotal: 16777216 kB\nMemAvailable:    8388608 kB\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "125000 50000\n");
  root.write("sys/fs/cgroup/pod/cpu.stat", "nr_periods 90\nnr_throttled 7\n");
  root.write("sys/fs/cgroup/pod/memory.max", "4294967296\n");
  root.write("sys/fs/cgroup/pod/memory.current", "4026531840\n");
  root.write("sys/fs/cgroup/pod/memory.stat", "inactive_file 268435456\nactive_file 0\n");
  root.write("sys/fs/cgroup/pod/app:1/cpu.max", "400000 100000\n");
  root.write("sys/fs/cgroup/pod/app:1/memory.max", "max\n");
  root.write("sys/fs/cgroup/pod/app:1/memory.high", "2147483648\n");
  root.write("sys/fs/cgroup/other/cpu.max", "1000 100000\n");

  const Limits limits = read_limits(root.path());
  CHECK(present(limits.quota).cpus == 2.5);
  CHECK(present(limits.quota).period.count() == Approx(0.05));
  CHECK(throttled_periods(present(limits.quota)) == 7);
  CHECK(limits.memory == 2 * gib);
  CHECK(limits.free_memory == 512 * mib);
}

TEST_CASE("in cgroup v1 each controller has its own mount, which may start at a container") {
  const ScratchFolder root;
  root.write("proc/self/cgroup",
             "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/1f\n3:memory:/docker/1f/job\n0::/\n");
  root.write("proc/self/mountinfo",
             "1 0 0:1 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
             "2 0 0:2 /docker/1f /cg/cpu\\040acct rw - cgroup cgroup rw,cpu,cpuacct\n"
             "3 0 0:3 /docker/1f /cg/memory rw - cgroup cgroup rw,memory\n"
             "4 0 0:4 / /cg/unified rw - cgroup2 cgroup2 rw\n");
  root.write("cg/cpu acct/cpu.cfs_period_us", "100000\n");
  root.write("cg/memory/memory.limit_in_bytes", "9223372036854771712\n");

  SECTION("with limits") {
    root.write("cg/cpu acct/cpu.cfs_quota_us", "50000\n");
    root.write("cg/memory/job/memory.limit_in_bytes", "1073741824\n");
    root.write("cg/memory/job/memory.usage_in_bytes", "805306368\n");
    root.write("cg/memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 536870912\n");
    const Limits limits = read_limits(root.path());
    CHECK(present(limits.quota).cpus == 0.5);
    CHECK(limits.memory == gib);
    CHECK(limits.free_memory == 768 * mib);
  }
  SECTION("without") {
    root.write("cg/cpu acct/cpu.cfs_quota_us", "-1\n");
    const Limits limits = read_limits(root.path());
    CHECK_FALSE(limits.quota);
    CHECK_FALSE(limits.memory);
  }
}

TEST_CASE("a mount that shows another group sets no limit") {
  const ScratchFolder root;
  root.write("proc/self/mountinfo", "30 20 0:28 /pods/other /cg ro - cgroup cgroup rw,cpu\n");
  root.write("cg/cpu.cfs_quota_us", "100000\n");
  root.write("cg/cpu.cfs_period_us", "100000\n");
  root.write("proc/self/cgroup", "3:cpu:/jobs/mine\n");
  CHECK_FALSE(read_limits(root.path()).quota);
  root.write("proc/self/cgroup", "3:cpu:/pods/other/mine\n");
  CHECK(read_limits(root.path()).quota);
}

TEST_CASE("with no cgroups, only the machine's free memory is a limit") {
  const ScratchFolder root;
  CHECK_FALSE(read_limits(root.path()).free_memory);
  root.write("proc/meminfo", "MemAvailable: 1024 kB\n");
  CHECK(read_limits(root.path()).free_memory == mib);
}

}  // namespace
}  // namespace cubeprobe
