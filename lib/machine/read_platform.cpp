#include "lib/machine/read_platform.hpp"

#include <array>
#include <set>
#include <sstream>

#include "lib/machine/pages.hpp"
#include "lib/machine/system_files.hpp"

namespace cubeprobe {
namespace {

namespace fs = std::filesystem;

bool starts_with_word(std::string_view text, std::string_view word) {
  return text.starts_with(word) &&
         (text == word || std::isalpha(static_cast<unsigned char>(text[word.size()])) == 0);
}

// The names that virtual firmware gives its maker or product.
std::optional<std::string> hypervisor_in_firmware(const Platform& platform) {
  constexpr std::array names{"QEMU",
                             "KVM",
                             "VMware",
                             "VirtualBox",
                             "Xen",
                             "Bochs",
                             "Parallels",
                             "BHYVE",
                             "OpenStack",
                             "KubeVirt",
                             "Apple Virtualization",
                             "Cloud Hypervisor"};
  for (const char* const name : names) {
    if (starts_with_word(platform.vendor, name) || starts_with_word(platform.product, name))
      return name;
  }
  if (platform.product == "Virtual Machine") return "Hyper-V";
  // Only EC2's bare-metal types have "metal" in their name, as in c7a.metal-48xl.
  if (platform.vendor == "Amazon EC2" && !mentions(platform.product, ".metal")) return "Nitro";
  return std::nullopt;
}

std::optional<std::string> hypervisor_of(const Platform& platform, const fs::path& root) {
  // Xen's control domain sees the real firmware, but has only some of the CPUs and memory.
  if (read_system_file(root / "sys/hypervisor/type") == "xen") return "Xen";
  if (auto name = hypervisor_in_firmware(platform)) return name;
  const std::string cpuinfo = read_system_file(root / "proc/cpuinfo");
  const std::string first = cpuinfo.substr(0, cpuinfo.find("\n\n"));
  // Arm has no flag for it, but only a hypervisor's firmware calls its memory plain "RAM".
  const bool flagged = std::ranges::count(platform.slots, "RAM", &MemorySlot::type) > 0 ||
                       mentions(table_value(first, "flags").value_or("") + " ", " hypervisor ") ||
                       !read_system_file(root / "proc/device-tree/hypervisor/compatible").empty();
  // Google's bare-metal servers have the same name as its guests. On Arm, nothing tells them apart.
  if (platform.product == "Google Compute Engine" && (flagged || !table_value(first, "vendor_id")))
    return "KVM";
  if (!flagged) return std::nullopt;
  const std::string clocks =
      read_system_file(root / "sys/devices/system/clocksource/clocksource0/available_clocksource");
  return mentions(clocks, "kvm-clock") ? "KVM" : "unknown";
}

// The clock in a name such as "Xeon E5-2650 v4 @ 2.20GHz", or 0.
std::uint64_t khz_in_name(const fs::path& root) {
  const auto name = table_value(read_system_file(root / "proc/cpuinfo"), "model name");
  const std::vector<std::string> parts = split(name.value_or(""), '@');
  double gigahertz = 0;
  if (parts.size() == 2) std::istringstream(parts.back()) >> gigahertz;
  return static_cast<std::uint64_t>(std::clamp(gigahertz, 0.0, 10.0) * 1e6);
}

// The clock limit that the CPU would have if nobody had lowered it. acpi-cpufreq's cpuinfo_max_freq
// is the boost clock, which its limit never reaches, so its own table decides.
std::uint64_t offered_khz(const fs::path& policy, bool boosts, std::uint64_t named_khz) {
  std::uint64_t most = 0;
  for (const std::string& step :
       split(read_system_file(policy / "scaling_available_frequencies"), ' ')) {
    most = std::max(most, to_number(step).value_or(0));
  }
  if (most > 0 || read_system_file(policy / "scaling_driver") == "acpi-cpufreq") return most;
  const std::uint64_t highest = number_in(policy / "cpuinfo_max_freq").value_or(0);
  if (boosts) return highest;
  // Without boost the limit is the base clock, though cpuinfo_max_freq may still be the boost
  // clock. If nothing gives the base clock, it is taken to be at least half of that.
  return number_in(policy / "base_frequency").value_or(named_khz > 0 ? named_khz : highest / 2);
}

// Under the userspace governor, a CPU stays at the clock that it was last given.
std::optional<std::uint64_t> limit_khz(const fs::path& policy) {
  if (read_system_file(policy / "scaling_governor") == "userspace") {
    for (const char* const file : {"scaling_setspeed", "scaling_cur_freq"}) {
      if (const auto held = number_in(policy / file)) return held;
    }
  }
  return number_in(policy / "scaling_max_freq");
}

FrequencyScaling read_scaling(const fs::path& root) {
  const fs::path cpus = root / "sys/devices/system/cpu";
  FrequencyScaling scaling;
  for (const char* const file : {"cpu0/cpufreq/boost", "cpufreq/boost"}) {
    if (const auto boost = number_in(cpus / file)) scaling.boost = *boost == 1;
  }
  if (const auto off = number_in(cpus / "intel_pstate/no_turbo")) scaling.boost = *off == 0;
  const bool boosts = scaling.boost.value_or(true);
  const std::uint64_t named_khz = boosts ? 0 : khz_in_name(root);
  std::set<std::string> preferences;
  for (const auto& [id, cpu] : numbered_in(cpus, "cpu")) {
    const fs::path policy = cpu / "cpufreq";
    if (scaling.driver.empty()) scaling.driver = read_system_file(policy / "scaling_driver");
    preferences.insert(read_system_file(policy / "energy_performance_preference"));
    const auto limit = limit_khz(policy);
    if (const std::uint64_t offered = limit ? offered_khz(policy, boosts, named_khz) : 0;
        limit && offered > 0) {
      scaling.limit_share = std::min(scaling.limit_share.value_or(1),
                                     static_cast<double>(*limit) / static_cast<double>(offered));
    }
  }
  preferences.erase("");
  scaling.energy_preference = joined(preferences, ",");
  return scaling;
}

std::size_t count_packages(const fs::path& root) {
  std::set<std::string> ids;
  for (const auto& [id, cpu] : numbered_in(root / "sys/devices/system/cpu", "cpu"))
    ids.insert(read_system_file(cpu / "topology/physical_package_id"));
  ids.erase("");
  return ids.size();
}

std::size_t count_nodes_with_cpus(const fs::path& root) {
  return static_cast<std::size_t>(std::ranges::count_if(
      numbered_in(root / "sys/devices/system/node", "node"),
      [](const auto& node) { return !read_system_file(node.second / "cpulist").empty(); }));
}

// A container may fake /proc/meminfo, but not the nodes' own figures.
void add_memory_of_nodes(Platform& platform, const fs::path& root) {
  for (const auto& [id, folder] : numbered_in(root / "sys/devices/system/node", "node")) {
    const Bytes own = read_node_figure(id, "MemTotal", root);
    platform.memory += own;
    if (platform.numa_nodes > 0 && read_system_file(folder / "cpulist").empty())
      platform.memory_without_cpus += own;
    platform.set_aside += number_in(folder / "x86/sgx_total_bytes").value_or(0);
  }
}

std::optional<Seconds> read_uptime(const fs::path& root) {
  const auto seconds = to_number(split(read_system_file(root / "proc/uptime"), '.').front());
  return seconds ? std::optional(Seconds(static_cast<double>(*seconds))) : std::nullopt;
}

}  // namespace

Platform read_platform(const fs::path& root) {
  SlotList listed = read_memory_slots(root);
  Platform platform{.vendor = read_system_file(root / "sys/class/dmi/id/sys_vendor"),
                    .product = read_system_file(root / "sys/class/dmi/id/product_name"),
                    .packages = count_packages(root),
                    .numa_nodes = count_nodes_with_cpus(root),
                    .slots = std::move(listed.slots),
                    .scaling = read_scaling(root),
                    .counts = read_event_counts(root),
                    .uptime = read_uptime(root)};
  add_memory_of_nodes(platform, root);
  platform.hypervisor = hypervisor_of(platform, root);
  // A guest's slots and PCIe ports are made up by its hypervisor.
  if (platform.hypervisor) {
    platform.slots.clear();
    return platform;
  }
  platform.slots_cut = listed.is_cut;
  platform.set_aside += read_graphics_memory(root);
  platform.edac_modules = read_edac_modules(root);
  platform.links = read_pcie_links(root);
  return platform;
}

}  // namespace cubeprobe
