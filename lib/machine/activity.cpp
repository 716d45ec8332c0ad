#include "lib/machine/activity.hpp"

#include <array>
#include <ctime>
#include <set>
#include <sstream>

#include <unistd.h>

#include "lib/base/files.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

Seconds read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// The calling process's user and system time, from the same ticks as /proc/stat. The kernel calls
// it CPUCLOCK_PROF, and makes its id of the complement of process id 0, shifted left by 3 bits.
// CLOCK_PROCESS_CPUTIME_ID and getrusage are exact, and so differ from /proc/stat by about 1.5% of
// the machine, which on a large one is several CPUs.
constexpr clockid_t own_ticks_clock = -8;

}  // namespace

Activity operator-(const Activity& later, const Activity& earlier) {
  return {later.wall - earlier.wall, later.others - earlier.others, later.stolen - earlier.stolen,
          later.throttled_periods - earlier.throttled_periods,
          later.on_worker_cores - earlier.on_worker_cores};
}

CpuCounters read_cpu_counters(const Limits& limits, const std::filesystem::path& root) {
  const Seconds tick(1.0 / static_cast<double>(sysconf(_SC_CLK_TCK)));
  CpuCounters counters{.wall = steady_time(), .own = read_clock(own_ticks_clock)};
  for (const std::string& line : split(read_system_file(root / "proc/stat"), '\n')) {
    if (!line.starts_with("cpu")) continue;
    enum Column { user, nice, system, idle, iowait, irq, softirq, steal, columns };
    std::array<double, columns> ticks{};
    std::string name;
    std::istringstream words(line);
    words >> name;
    for (double& count : ticks) words >> count;
    const Seconds busy =
        tick * (ticks[user] + ticks[nice] + ticks[system] + ticks[irq] + ticks[softirq]);
    if (const auto id = to_number(name.substr(3))) {
      counters.cpus[static_cast<CpuId>(*id)] = {busy, tick * ticks[steal]};
    } else {
      counters.busy = busy;
    }
  }
  if (limits.quota) counters.throttled_periods = throttled_periods(*limits.quota);
  return counters;
}

Activity activity_around(std::span<const Cpu> workers, const CpuCounters& counters) {
  const auto of = [&](CpuId id) {
    const auto found = counters.cpus.find(id);
    return found == counters.cpus.end() ? CpuCounters::OfCpu{} : found->second;
  };
  Activity activity{.wall = counters.wall,
                    .others = counters.busy - counters.own,
                    .throttled_periods = counters.throttled_periods,
                    .on_worker_cores = -counters.own};
  std::set<CpuId> on_their_cores;
  for (const Cpu& cpu : workers) {
    activity.stolen += of(cpu.id).stolen;
    on_their_cores.insert(cpu.id);
    on_their_cores.insert(cpu.siblings.begin(), cpu.siblings.end());
  }
  for (const CpuId id : on_their_cores) activity.on_worker_cores += of(id).busy;
  return activity;
}

Seconds steady_time() {
  return read_clock(CLOCK_MONOTONIC);
}

Seconds thread_cpu_time() {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace cubeprobe
