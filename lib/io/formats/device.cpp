#include "lib/io/formats/device.hpp"

#include <algorithm>
#include <functional>

#include "lib/io/formats/platform.hpp"

namespace cubeprobe::formats {
namespace {

// The caches of one level and size in a cluster, and for each the CPUs that use it.
struct AlikeCaches : CacheCount {
  std::vector<std::vector<CpuId>> users;
};

std::vector<AlikeCaches> alike_caches(std::span<const Cpu> cpus) {
  std::vector<AlikeCaches> all;
  for (const CacheCount& sort : count_caches(cpus)) {
    std::map<unsigned, std::vector<CpuId>> users;
    for (const Cpu& cpu : cpus) {
      for (const Cache& cache : cpu.caches) {
        if (cache.level == sort.level && cache.bytes == sort.bytes && cache.shared == sort.shared)
          users[cache.id].push_back(cpu.id);
      }
    }
    all.push_back({sort});
    for (const auto& [id, ids] : users) all.back().users.push_back(ids);
  }
  return all;
}

// A Topology gives each CPU its core, caches and node. A file instead gives each of those a list of
// CPUs, so reading a list changes the CPUs in it.
class TopologyFields {
 public:
  explicit TopologyFields(Topology& topology) : topology_(&topology) {}

  void transfer(const Archive& json) {
    // The order is written last, but must be read first, since it says which CPUs there are.
    if (json.reading()) placement_order(json);
    json.optional("model", topology_->model);
    json.optional("installed_cpus", topology_->installed_cpus);
    json.derived("usable_cpus", topology_->cpus.size());
    json.nullable("memory_bytes", topology_->memory);
    groups(json, "packages", &Cpu::package);
    json.optional("numa_nodes", topology_->nodes, std::bind_front(&TopologyFields::node, this));
    groups(json, "clusters", &Cpu::cluster, [&](const Archive& each, std::span<const Cpu> cpus) {
      if (each.writing()) each.derived("package", cpus.front().package);
      std::vector<AlikeCaches> all = alike_caches(cpus);
      each.optional("caches", all, std::bind_front(&TopologyFields::caches, this));
    });
    groups(json, "cores", &Cpu::core, [](const Archive& each, std::span<const Cpu> cpus) {
      if (each.reading()) return;
      each.derived("cluster", cpus.front().cluster);
      each.derived("kind", cpus.front().kind);
    });
    groups(json, "core_kinds", &Cpu::kind);
    if (json.writing()) placement_order(json);
  }

 private:
  // When reading, `cpus` is empty.
  using MoreFields = std::function<void(const Archive& json, std::span<const Cpu> cpus)>;

  void placement_order(const Archive& json) {
    std::vector<CpuId> order = cpu_ids(topology_->cpus);
    const Archive field = json.optional("placement_order", order);
    topology_->cpus.resize(order.size());
    for (std::size_t at = 0; at < order.size(); ++at) {
      topology_->cpus[at].id = order[at];
      by_id_[order[at]] = &topology_->cpus[at];
    }
    field.expect(by_id_.size() == order.size(), "a list of different CPUs");
  }

  // The format of a CPU's id in a list. Reading calls `join` with that CPU.
  auto member(std::function<void(Cpu&)> join) {
    return [this, join = std::move(join)](const Archive& json, CpuId& id) {
      json.transfer(id);
      json.expect(by_id_.contains(id), "in the placement order");
      if (json.reading()) join(*by_id_.at(id));
    };
  }

  // One object for each value of `number`, in ascending order.
  void groups(const Archive& json, std::string_view key, unsigned Cpu::* number,
              const MoreFields& more = {}) {
    std::vector<std::vector<Cpu>> all;
    if (json.writing()) all = sorted_groups(topology_->cpus, number);
    json.optional(key, all, [&](const Archive& each, const std::vector<Cpu>& cpus) {
      unsigned id = cpus.empty() ? 0 : cpus.front().*number;
      std::vector<CpuId> ids = cpu_ids(cpus);
      each.required("id", id);
      each.optional("cpus", ids, member([&](Cpu& cpu) { cpu.*number = id; }));
      if (more) more(each, cpus);
    });
  }

  void node(const Archive& json, NumaNode& node) {
    json.required("id", node.id);
    json.nullable("kind", node.kind);
    json.nullable("memory_bytes", node.memory);
    json.nullable("memory_side_cache_bytes", node.memory_side_cache);
    std::vector<CpuId> ids = cpus_of_node(topology_->cpus, node.id);
    json.optional("cpus", ids, member([&](Cpu& cpu) { cpu.node = node.id; }));
  }

  void caches(const Archive& json, AlikeCaches& alike) {
    constexpr std::size_t most_levels = 8;
    json.required("level", alike.level);
    json.required("bytes", alike.bytes);
    json.optional("shared", alike.shared);
    json.derived("count", alike.count);
    json.optional("cpus", alike.users, [&](const Archive& users, std::vector<CpuId>& ids) {
      const Cache cache{next_cache_id_++, alike.level, alike.bytes, alike.shared};
      users.transfer(ids, member([&](Cpu& cpu) {
                       users.expect(cpu.caches.size() < most_levels, "CPUs with at most 8 caches");
                       cpu.caches.push_back(cache);
                     }));
    });
  }

  Topology* topology_;
  std::map<CpuId, Cpu*> by_id_;
  unsigned next_cache_id_ = 0;
};

void topology_fields(const Archive& json, Topology& topology) {
  TopologyFields(topology).transfer(json);
}

void policy_fields(const Archive& json, MemoryPolicy& policy) {
  json.required("mode", policy.mode, OneOf{policy_mode_names});
  json.optional("nodes", policy.nodes);
}

void limits_fields(const Archive& json, Limits& limits) {
  CpuQuota quota = limits.quota.value_or(CpuQuota{});
  json.nullable("cpu_quota", quota.cpus, positive);
  json.only_if(quota.cpus > 0).optional("cpu_quota_period", quota.period);
  json.optional("memory_bytes", limits.memory);
  json.optional("memory_policy", limits.memory_policy, policy_fields);
  if (quota.cpus > 0) limits.quota = quota;
}

void cpu_fields(const Archive& json, DeviceReport& cpu) {
  Conditions& conditions = cpu.conditions;
  json.nullable("signature", conditions.cpu_signature);
  json.optional("topology", cpu.machine.topology, topology_fields);
  json.optional("limits", cpu.machine.limits, limits_fields);
  json.optional("assumed_cache_bytes", cpu.assumed_cache_bytes);
  json.optional("simd.features", conditions.simd_features);
  json.optional("simd.targets", cpu.simd_targets);
  json.optional("pages.base_bytes", conditions.page_bytes);
  json.nullable("pages.transparent_huge_pages", conditions.transparent_huge_pages);
  json.optional("pages.huge_share", cpu.huge_page_share);
  json.optional("pool.pinned", cpu.pinned);
  json.optional("pool.spinning", cpu.spinning);
  json.nullable("kernel", conditions.kernel);
  json.nullable("firmware", conditions.firmware);
  json.nullable("microcode", conditions.microcode);
  json.nullable("governor", conditions.governor);
  json.nullable("power_source", conditions.power_source);
  json.optional("load_average", conditions.load_average);
  if (json.writing()) {
    json.target()["memory"] = memory_bus_to_json(cpu);
    json.target()["usual"] = usual_to_json(cpu);
  }
  json.optional("platform", cpu.platform, platform_fields);
  std::ranges::sort(conditions.simd_features);
}

void plane_units(const Archive& json, Planes& planes) {
  json.transfer(planes.most_size);
  planes.least_size = planes.most_size;
}

void gpu_fields(const Archive& json, GpuFacts& gpu) {
  json.optional("vendor", gpu.vendor);
  json.optional("driver", gpu.driver);
  json.optional("is_cpu", gpu.is_cpu);
  json.required("multiprocessors", gpu.multiprocessors);
  json.required("memory_bytes", gpu.memory);
  json.nullable("cache_bytes", gpu.cache_bytes);
  json.optional("bus_rate", gpu.bus_rate, positive);
  json.required("cube_units", gpu.properties.usual_cube_units);
  json.optional("plane_units", gpu.properties.planes, plane_units);
  json.optional("has_f64", gpu.has_f64);
  json.nullable("pci_address", gpu.pci_address);
  json.nullable("uuid", gpu.uuid);
}

void gpu_link_fields(const Archive& json, GpuLink& link) {
  json.required("generation", link.generation);
  json.required("lanes", link.lanes);
}

void gpu_error_fields(const Archive& json, GpuErrorCount& errors) {
  json.required("total", errors.total);
  json.required("during", errors.during);
}

void gpu_status_fields(const Archive& json, GpuStatus& status) {
  json.optional("link", status.link, gpu_link_fields);
  json.optional("possible_link", status.possible_link, gpu_link_fields);
  json.optional("clock_hz", status.clock_hz);
  json.optional("most_clock_hz", status.most_clock_hz);
  json.optional("celsius", status.celsius);
  json.optional("throttle_reasons", status.throttle_reasons);
  json.optional("corrected_errors", status.corrected_errors, gpu_error_fields);
  json.optional("uncorrected_errors", status.uncorrected_errors, gpu_error_fields);
  json.optional("other_processes", status.other_processes);
  json.optional("lifetime_uncorrected_errors", status.lifetime_uncorrected_errors);
  json.optional("repair_pending", status.repair_pending);
  json.optional("repair_failed", status.repair_failed);
  json.optional("lost", status.lost);
}

}  // namespace

void device_fields(const Archive& json, DeviceReport& device) {
  json.required("id", device.id);
  json.required("name", device.name);
  json.optional("fingerprint", device.fingerprint);
  // A CPU has no "gpu" key, not even a null one.
  if (json.reading() || device.gpu) json.optional("gpu", device.gpu, gpu_fields);
  if (device.gpu) {
    json.optional("gpu_status", device.gpu_status, gpu_status_fields);
    device.gpu->name = device.name;
    device.gpu->properties.id = device.id;
  } else {
    cpu_fields(json, device);
  }
  if (device.machine.topology.model.empty()) device.machine.topology.model = device.name;
}

Json device_to_json(const DeviceReport& device) {
  return written(device, device_fields);
}

Json gpu_status_to_json(const GpuStatus& status) {
  return written(status, gpu_status_fields);
}

Json topology_to_json(const Topology& topology) {
  return written(topology, topology_fields);
}

Json limits_to_json(const Limits& limits) {
  return written(limits, limits_fields);
}

}  // namespace cubeprobe::formats
