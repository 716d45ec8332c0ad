#include "lib/topology/activity.hpp"

#include <array>
#include <ctime>
#include <set>
#include <sstream>

#include <unistd.h>

#include "lib/core/files.hpp"
#include "lib/core/text.hpp"

namespace cubeprobe {
namespace {

Seconds read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Activity operator-(const Activity& later, const Activity& earlier) {
  return {later.wall - earlier.wall, later.others - earlier.others, later.stolen - earlier.stolen,
          later.throttled_periods - earlier.throttled_periods};
}

Activity read_activity(const Machine& machine, const std::filesystem::path& root) {
  std::set<std::string> usable;
  for (const Cpu& cpu : machine.topology.cpus) usable.insert("cpu" + std::to_string(cpu.id));
  const Seconds tick(1.0 / static_cast<double>(sysconf(_SC_CLK_TCK)));

  Activity activity{.wall = steady_time(), .others = -read_clock(CLOCK_PROCESS_CPUTIME_ID)};
  for (const std::string& line : split(read_system_file(root / "proc/stat"), '\n')) {
    if (!line.starts_with("cpu")) continue;
    enum Column { user, nice, system, idle, iowait, irq, softirq, steal, columns };
    std::array<double, columns> ticks{};
    std::string name;
    std::istringstream words(line);
    words >> name;
    for (double& count : ticks) words >> count;
    if (name == "cpu") {
      activity.others +=
          tick * (ticks[user] + ticks[nice] + ticks[system] + ticks[irq] + ticks[softirq]);
    }
    if (usable.contains(name)) activity.stolen += tick * ticks[steal];
  }
  if (machine.limits.quota) activity.throttled_periods = throttled_periods(*machine.limits.quota);
  return activity;
}

Seconds steady_time() {
  return read_clock(CLOCK_MONOTONIC);
}

Seconds thread_cpu_time() {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace cubeprobe
