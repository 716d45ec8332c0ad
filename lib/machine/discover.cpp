#include "lib/machine/discover.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

#include <hwloc.h>

#include "lib/base/error.hpp"
#include "lib/base/files.hpp"
#include "lib/base/system.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/core_types.hpp"
#include "lib/machine/cpu_name.hpp"
#include "lib/machine/numbering.hpp"
#include "lib/machine/sysfs.hpp"

namespace cubeprobe {
namespace {

using Handle = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

constexpr Bytes largest_xml = 64 * mib;

Handle new_handle() {
  // hwloc loads every plugin that it finds as it starts, and Debian's bring in OpenCL and X11.
  // The variable is put back for the sake of programs started later.
  constexpr const char* variable = "HWLOC_PLUGINS_PATH";
  const auto previous = environment(variable);
  hwloc_topology_t topology = nullptr;
  // NOLINTBEGIN(concurrency-mt-unsafe): workers never read the environment.
  setenv(variable, "/dev/null", 1);
  const int status = hwloc_topology_init(&topology);
  previous ? setenv(variable, previous->c_str(), 1) : unsetenv(variable);
  // NOLINTEND(concurrency-mt-unsafe)
  if (status != 0) throw Unavailable("hwloc could not start");
  // Forbidden CPUs still show what is installed, and which kind of core is the fast one. Without
  // the second flag hwloc visits every CPU, whatever the mask, to run CPUID there.
  hwloc_topology_set_flags(
      topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  hwloc_topology_set_type_filter(topology, HWLOC_OBJ_MEMCACHE, HWLOC_TYPE_FILTER_KEEP_ALL);
  return {topology, hwloc_topology_destroy};
}

std::vector<hwloc_obj_t> objects(hwloc_topology_t topology, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> found;
  hwloc_obj_t object = nullptr;
  while ((object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr) {
    found.push_back(object);
  }
  return found;
}

using Infos = std::map<std::string, std::string>;

struct HwlocKind {
  std::vector<CpuId> cpus;
  Infos infos;
  bool ranked = false;
};

// hwloc's kinds of core, the fastest first if it could rank them.
std::vector<HwlocKind> hwloc_kinds(hwloc_topology_t topology) {
  std::vector<HwlocKind> kinds;
  const Bitmap cpus(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (int index = hwloc_cpukinds_get_nr(topology, 0) - 1; index >= 0; --index) {
    int efficiency = -1;
    unsigned count = 0;
    hwloc_info_s* list = nullptr;
    hwloc_cpukinds_get_info(topology, static_cast<unsigned>(index), cpus.get(), &efficiency, &count,
                            &list, 0);
    HwlocKind& kind = kinds.emplace_back();
    kind.ranked = efficiency >= 0;
    for (const hwloc_info_s& info : std::span(list, count)) kind.infos[info.name] = info.value;
    for (hwloc_obj_t unit : objects(topology, HWLOC_OBJ_PU)) {
      if (hwloc_bitmap_isset(cpus.get(), unit->os_index) != 0) kind.cpus.push_back(unit->os_index);
    }
  }
  return kinds;
}

// hwloc makes a kind of every distinct top frequency, and favoured cores form a ladder of small
// steps. Here a new kind starts only with another design, or after a step of more than 15%.
bool alike(const Infos& one, const Infos& other) {
  for (const char* key : {"CoreType", "CPUPart"}) {
    if (one.contains(key) && other.contains(key) && one.at(key) != other.at(key)) return false;
  }
  for (const char* key : {"LinuxCapacity", "FrequencyMaxMHz"}) {
    if (!one.contains(key) || !other.contains(key)) continue;
    const std::uint64_t first = to_number(one.at(key)).value_or(0);
    const std::uint64_t second = to_number(other.at(key)).value_or(0);
    return std::max(first, second) * 100 <= std::min(first, second) * 115;
  }
  return one.contains("CoreType") || one.contains("CPUPart");
}

std::map<CpuId, unsigned> core_kinds(hwloc_topology_t topology) {
  const std::vector<HwlocKind> listed = hwloc_kinds(topology);
  std::map<CpuId, unsigned> kinds;
  unsigned rank = 0;
  for (std::size_t at = 0; at < listed.size(); ++at) {
    const auto& [cpus, infos, ranked] = listed[at];
    if (!ranked) {
      rank = infos.contains("CoreType") ? rank_of_core_type(infos.at("CoreType")) : 0;
    } else if (at > 0 && !alike(listed[at - 1].infos, infos)) {
      ++rank;
    }
    for (const CpuId cpu : cpus) kinds[cpu] = rank;
  }
  return kinds;
}

std::string node_kind(hwloc_obj_t node) {
  return node->subtype != nullptr ? node->subtype : "";
}

Bytes memory_side_cache(hwloc_obj_t node) {
  Bytes largest = 0;
  for (hwloc_obj_t above = node->parent; above->type == HWLOC_OBJ_MEMCACHE; above = above->parent) {
    largest = std::max<Bytes>(largest, above->attr->cache.size);
  }
  return largest;
}

std::vector<hwloc_obj_t> allowed_nodes(hwloc_topology_t topology) {
  std::vector<hwloc_obj_t> nodes = objects(topology, HWLOC_OBJ_NUMANODE);
  std::erase_if(nodes, [&](hwloc_obj_t node) {
    return hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(topology), node->os_index) == 0;
  });
  std::ranges::sort(nodes, {}, &hwloc_obj::os_index);
  return nodes;
}

// The node that Linux gives this CPU's pages by default: ordinary memory before HBM or NVM, and
// then the most local.
std::optional<NodeId> home_node(std::span<const hwloc_obj_t> nodes, CpuId cpu) {
  const auto remoteness = [](hwloc_obj_t node) {
    const bool special = node->subtype != nullptr && std::string_view(node->subtype) != "DRAM";
    return std::pair(special, hwloc_bitmap_weight(node->cpuset));
  };
  hwloc_obj_t home = nullptr;
  for (hwloc_obj_t node : nodes) {
    if (hwloc_bitmap_isset(node->cpuset, cpu) == 0 || is_gpu_memory(node_kind(node))) continue;
    if (home == nullptr || remoteness(node) < remoteness(home)) home = node;
  }
  return home == nullptr ? std::nullopt : std::optional(home->os_index);
}

// The value of `key` on the first package that has it, or else on the machine. Empty if none does.
std::string machine_info(hwloc_topology_t topology, const char* key) {
  std::vector<hwloc_obj_t> holders = objects(topology, HWLOC_OBJ_PACKAGE);
  holders.push_back(hwloc_get_root_obj(topology));
  for (hwloc_obj_t holder : holders) {
    if (const char* value = hwloc_obj_get_info_by_name(holder, key))
      return std::string(trim(value));
  }
  return "";
}

// The identity from the packages alone. Tuning caches are keyed by it, so it must not change.
CpuIdentity package_identity(hwloc_topology_t topology) {
  CpuIdentity identity{.model = machine_info(topology, "CPUModel"),
                       .implementer = machine_info(topology, "CPUImplementer")};
  const std::string part = machine_info(topology, "CPUPart");
  if (!part.empty()) identity.parts = {part};
  return identity;
}

// Newer versions of hwloc give Arm's numbers with each kind of core, or not at all.
CpuIdentity whole_identity(hwloc_topology_t topology) {
  CpuIdentity identity = package_identity(topology);
  for (const HwlocKind& kind : hwloc_kinds(topology)) {
    const Infos& infos = kind.infos;
    if (infos.contains("CPUImplementer")) identity.implementer = infos.at("CPUImplementer");
    if (infos.contains("CPUPart")) identity.parts.insert(infos.at("CPUPart"));
  }
  identity.product =
      trim(machine_info(topology, "DMISysVendor") + " " + machine_info(topology, "DMIProductName"));
  return identity;
}

void name_model(Topology& topology, hwloc_topology_t source, const CpuIdentity& identity) {
  topology.model = cpu_name(identity);
  const std::string filed = numeric_cpu_name(package_identity(source));
  topology.model_in_fingerprint = filed == topology.model ? std::nullopt : std::optional(filed);
}

std::vector<Cpu> installed_cpus(hwloc_topology_t topology) {
  const std::map<CpuId, unsigned> kinds = core_kinds(topology);
  const std::vector<hwloc_obj_t> nodes = allowed_nodes(topology);
  Numbering<hwloc_obj_t> packages;
  Numbering<hwloc_obj_t> cores;
  Numbering<hwloc_obj_t> caches;
  std::vector<Cpu> cpus;
  for (hwloc_obj_t unit : objects(topology, HWLOC_OBJ_PU)) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
    if (core == nullptr) core = unit;
    Cpu cpu{
        .id = unit->os_index,
        .package = packages.of(hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, unit)),
        .core = cores.of(core),
        .kind = kinds.contains(unit->os_index) ? kinds.at(unit->os_index) : 0,
        .node = home_node(nodes, unit->os_index)};
    for (hwloc_obj_t above = unit->parent; above != nullptr; above = above->parent) {
      if (hwloc_obj_type_is_dcache(above->type) == 0) continue;
      cpu.caches.push_back({.id = caches.of(above),
                            .level = above->attr->cache.depth,
                            .bytes = above->attr->cache.size,
                            .shared = hwloc_bitmap_isincluded(above->cpuset, core->cpuset) == 0});
    }
    for (hwloc_obj_t other = core->first_child; other != nullptr; other = other->next_sibling) {
      if (other != unit) cpu.siblings.push_back(other->os_index);
    }
    cpus.push_back(cpu);
  }
  number_clusters(cpus);
  return cpus;
}

Topology to_topology(hwloc_topology_t source) {
  Topology topology{.cpus = installed_cpus(source)};
  name_model(topology, source, whole_identity(source));
  topology.installed_cpus = topology.cpus.size();
  std::erase_if(topology.cpus, [&](const Cpu& cpu) {
    return hwloc_bitmap_isset(hwloc_topology_get_allowed_cpuset(source), cpu.id) == 0;
  });
  for (hwloc_obj_t node : allowed_nodes(source)) {
    const Bytes memory = node->attr->numanode.local_memory;
    if (is_gpu_memory(node_kind(node))) {
      topology.gpu_memory += memory;
      continue;
    }
    topology.nodes.push_back({.id = node->os_index,
                              .memory = memory,
                              .kind = node_kind(node),
                              .memory_side_cache = memory_side_cache(node)});
    for (const Cpu& cpu : topology.cpus) {
      if (hwloc_bitmap_isset(node->cpuset, cpu.id) != 0)
        topology.nodes.back().near.push_back(cpu.id);
    }
    topology.memory += memory;
  }
  return topology;
}

}  // namespace

Topology discover_topology(std::span<const CpuId> mask) {
  const Handle handle = new_handle();
  if (hwloc_topology_load(handle.get()) != 0) throw Unavailable("hwloc can't read this machine");
  if (hwloc_topology_is_thissystem(handle.get()) == 0) {
    throw UsageError(
        "HWLOC_XMLFILE, HWLOC_SYNTHETIC or HWLOC_FSROOT describes another machine; unset it, or "
        "set HWLOC_THISSYSTEM=1 if it describes this one");
  }
  Topology topology = to_topology(handle.get());
  name_model(topology, handle.get(),
             with_cpuinfo(whole_identity(handle.get()), read_system_file("/proc/cpuinfo")));
  // hwloc reads nothing where the CPUs' topology folders are hidden, and it trusts the list of
  // online CPUs, which LXCFS fakes. The affinity mask comes straight from the kernel.
  const auto is_missing = [&](CpuId cpu) {
    return hwloc_get_pu_obj_by_os_index(handle.get(), cpu) == nullptr;
  };
  if (objects(handle.get(), HWLOC_OBJ_CORE).empty() || std::ranges::any_of(mask, is_missing)) {
    complete_from_sysfs(topology, mask);
  }
  std::erase_if(topology.cpus,
                [&](const Cpu& cpu) { return !std::ranges::binary_search(mask, cpu.id); });
  if (topology.cpus.empty()) throw Unavailable("hwloc knows none of the affinity mask's CPUs");
  if (has_amd_core_types()) rank_by_core_type(topology.cpus, amd_core_type);
  return topology;
}

Topology topology_from_xml(const std::filesystem::path& file) {
  const std::string xml = read_file(file, largest_xml);
  const Handle handle = new_handle();
  // The length that hwloc wants includes the final NUL.
  if (hwloc_topology_set_xmlbuffer(handle.get(), xml.c_str(), static_cast<int>(xml.size() + 1)) !=
          0 ||
      hwloc_topology_load(handle.get()) != 0) {
    throw UsageError("{:?} is not a topology that hwloc {} reads; write one with `lstopo FILE.xml`",
                     file.string(), hwloc_version());
  }
  Topology topology = to_topology(handle.get());
  if (topology.cpus.empty()) throw UsageError("{:?} allows no CPU", file.string());
  return topology;
}

Topology topology_from_description(const std::string& description) {
  const Handle handle = new_handle();
  if (hwloc_topology_set_synthetic(handle.get(), description.c_str()) != 0 ||
      hwloc_topology_load(handle.get()) != 0) {
    throw UsageError("{:?} is not in hwloc's synthetic notation", description);
  }
  return to_topology(handle.get());
}

std::string hwloc_version() {
  return HWLOC_VERSION;
}

}  // namespace cubeprobe
