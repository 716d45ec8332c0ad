#include "lib/machine/limits.hpp"

#include <algorithm>

#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/pages.hpp"
#include "lib/machine/system_files.hpp"

namespace cubeprobe {
namespace {

namespace fs = std::filesystem;

bool lists(std::string_view list, std::string_view name) {
  return std::ranges::count(split(list, ','), name) > 0;
}

// The process's path in the v1 hierarchy of `controller`, or in the v2 one if that is empty.
std::optional<fs::path> own_group(const fs::path& root, std::string_view controller) {
  for (const std::string& line : split(read_system_file(root / "proc/self/cgroup"), '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() >= 3 && lists(fields[1], controller)) {
      return line.substr(fields[0].size() + fields[1].size() + 2);  // A path may hold colons.
    }
  }
  return std::nullopt;
}

// mountinfo writes a blank or a backslash in a path as three octal digits.
fs::path unescape(std::string path) {
  for (std::size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at) {
    const std::string digits = path.substr(at + 1, 3);
    if (digits.size() < 3 || digits.find_first_not_of("01234567") != std::string::npos) continue;
    path.replace(at, 4, 1, static_cast<char>(std::stoi(digits, nullptr, 8)));
  }
  return path;
}

// The names that lead from the group at the top of a mount down to the process's own, as far as
// they are known. Nothing if the mount shows a part of the tree that the process is not in.
std::optional<fs::path> way_down(const fs::path& top, const fs::path& own) {
  const auto [in_top, in_own] = std::ranges::mismatch(top, own);
  // In a cgroup namespace, ".." stands for each level above the namespace's own group.
  const auto goes_up = [](const fs::path& step) { return step == ".."; };
  if (!std::all_of(in_top, top.end(), goes_up) || std::any_of(in_own, own.end(), goes_up)) {
    return std::nullopt;
  }
  fs::path way;
  for (auto step = in_own; in_top == top.end() && step != own.end(); ++step) way /= *step;
  return way;
}

// Every visible group that can limit this process through `controller`.
std::vector<fs::path> groups(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> folders;
  for (const std::string& line : split(read_system_file(root / "proc/self/mountinfo"), '\n')) {
    // id parent device root mount-point options [tags...] - type source super-options
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type != "cgroup2" && (type != "cgroup" || !lists(fields.back(), controller))) continue;
    const auto own = own_group(root, type == "cgroup2" ? "" : controller);
    // A container's mount starts at its own group, somewhere down the host's tree.
    const auto way = own ? way_down(unescape(fields[3]), *own) : std::nullopt;
    if (!way) continue;
    folders.push_back(root / unescape(fields[4]).relative_path());
    for (const fs::path& step : way->relative_path()) {
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

std::uint64_t statistic(const fs::path& file, std::string_view key) {
  return to_number(table_value(read_system_file(file), key).value_or("")).value_or(0);
}

// No quota is "max" in v2 and -1 in v1.
std::optional<CpuQuota> quota_of(const fs::path& group) {
  const std::vector<std::string> v2 = split(read_system_file(group / "cpu.max"), ' ');
  const auto quota = v2.size() == 2 ? to_number(v2[0]) : number_in(group / "cpu.cfs_quota_us");
  const auto period = v2.size() == 2 ? to_number(v2[1]) : number_in(group / "cpu.cfs_period_us");
  if (!quota || !period || *quota == 0 || *period == 0) return std::nullopt;
  return CpuQuota{static_cast<double>(*quota) / static_cast<double>(*period),
                  std::chrono::duration<std::uint64_t, std::micro>(*period), group};
}

void lower(std::optional<Bytes>& limit, Bytes value) {
  limit = std::min(limit.value_or(value), value);
}

std::optional<Bytes> memory_limit_of(const fs::path& group) {
  constexpr Bytes unlimited = Bytes{1} << 62U;  // v1 writes "none" as a number near 2^63.
  std::optional<Bytes> limit;
  // Past memory.high the kernel stalls the group, which ruins a measurement as a hard limit would.
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    const auto value = number_in(group / file);
    if (value && *value < unlimited) lower(limit, *value);
  }
  return limit;
}

// Leaves out the page cache, which the kernel drops on demand.
Bytes memory_used_by(const fs::path& group) {
  const auto v2 = number_in(group / "memory.current");
  const Bytes used = v2 ? *v2 : number_in(group / "memory.usage_in_bytes").value_or(0);
  const std::string prefix = v2 ? "" : "total_";
  const Bytes files = statistic(group / "memory.stat", prefix + "inactive_file") +
                      statistic(group / "memory.stat", prefix + "active_file");
  return used - std::min(used, files);
}

}  // namespace

Limits read_limits(const fs::path& root) {
  Limits limits{.free_memory = read_free_memory(root),
                .memory_policy = read_memory_policy(root),
                .forbidden_nodes = read_forbidden_nodes(root),
                .huge_page_bytes = read_huge_page_bytes(root)};
  for (const auto& [node, room] : read_node_room(root)) limits.free_on_node[node] = room.available;
  for (const fs::path& group : groups(root, "cpu")) {
    const auto quota = quota_of(group);
    if (quota && (!limits.quota || quota->cpus < limits.quota->cpus)) limits.quota = quota;
  }
  for (const fs::path& group : groups(root, "memory")) {
    if (const auto limit = memory_limit_of(group)) lower(limits.memory, *limit);
  }
  const std::string own_limits = read_system_file(root / "proc/self/limits");
  for (const char* const key : {"Max address space", "Max data size"}) {
    if (const auto bytes = to_number(split(table_value(own_limits, key).value_or(""), ' ').front()))
      lower(limits.address_space, *bytes);
  }
  return limits;
}

std::optional<Bytes> read_free_memory(const fs::path& root) {
  std::optional<Bytes> free =
      bytes_in_table(read_system_file(root / "proc/meminfo"), "MemAvailable");
  for (const fs::path& group : groups(root, "memory")) {
    if (const auto limit = memory_limit_of(group))
      lower(free, *limit - std::min(*limit, memory_used_by(group)));
  }
  return free;
}

std::uint64_t throttled_periods(const CpuQuota& quota) {
  return statistic(quota.group / "cpu.stat", "nr_throttled");
}

}  // namespace cubeprobe
