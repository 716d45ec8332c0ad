#include "lib/io/formats/device.hpp"

#include "lib/io/formats/gpu_status.hpp"
#include "lib/io/formats/platform.hpp"

namespace cubeprobe::formats {
namespace {

using CpusById = std::map<CpuId, Cpu>;

std::vector<Cpu*> members_of(const JsonField& ids, CpusById& cpus) {
  std::vector<Cpu*> members;
  for (const JsonField& id : ids.items()) {
    const auto cpu = cpus.find(id.id());
    if (cpu == cpus.end()) id.reject("in the placement order");
    members.push_back(&cpu->second);
  }
  return members;
}

void read_caches(const JsonField& cluster, CpusById& cpus, unsigned& next_id) {
  constexpr std::size_t most_levels = 8;
  for (const JsonField& sort : cluster["caches"].items()) {
    for (const JsonField& users : sort["cpus"].items()) {
      const Cache cache{next_id++, sort["level"].id(), sort["bytes"].count(),
                        sort["shared"].flag_or(false)};
      for (Cpu* const cpu : members_of(users, cpus)) {
        if (cpu->caches.size() == most_levels) users.reject("CPUs with at most 8 caches");
        cpu->caches.push_back(cache);
      }
    }
  }
}

Topology read_topology(const JsonField& saved) {
  Topology topology{saved["model"].text_or_empty(), saved["installed_cpus"].count_or_zero(),
                    saved["memory_bytes"].count_or_zero()};
  const std::vector<CpuId> order = saved["placement_order"].ids();
  CpusById cpus;
  for (const CpuId id : order) cpus[id].id = id;
  if (cpus.size() != order.size()) saved["placement_order"].reject("a list of different CPUs");
  for (const auto& [key, member] :
       {std::pair("packages", &Cpu::package), std::pair("clusters", &Cpu::cluster),
        std::pair("cores", &Cpu::core), std::pair("core_kinds", &Cpu::kind)}) {
    for (const JsonField& group : saved[key].items()) {
      for (Cpu* const cpu : members_of(group["cpus"], cpus)) cpu->*member = group["id"].id();
    }
  }
  for (const JsonField& node : saved["numa_nodes"].items()) {
    topology.nodes.push_back(
        {.id = node["id"].id(),
         .memory = node["memory_bytes"].count_or_zero(),
         .kind = node["kind"].text_or_empty(),
         .memory_side_cache = node["memory_side_cache_bytes"].count_or_zero()});
    for (Cpu* const cpu : members_of(node["cpus"], cpus)) cpu->node = topology.nodes.back().id;
  }
  unsigned next_cache = 0;
  for (const JsonField& cluster : saved["clusters"].items()) read_caches(cluster, cpus, next_cache);
  for (const CpuId id : order) topology.cpus.push_back(std::move(cpus.at(id)));
  return topology;
}

Limits read_saved_limits(const JsonField& saved) {
  Limits limits{.memory = saved["memory_bytes"].maybe(&JsonField::count)};
  if (const auto quota = saved["cpu_quota"].maybe(&JsonField::positive)) {
    limits.quota = {*quota,
                    Seconds(saved["cpu_quota_period"].maybe(&JsonField::number).value_or(0))};
  }
  if (const JsonField policy = saved["memory_policy"]; policy.given()) {
    limits.memory_policy = {policy["mode"].one_of<PolicyMode>(policy_mode_names),
                            policy["nodes"].ids()};
  }
  return limits;
}

GpuFacts read_gpu(const JsonField& saved, const DeviceReport& device) {
  GpuFacts gpu{.name = device.name,
               .vendor = saved["vendor"].text_or_empty(),
               .driver = saved["driver"].text_or_empty(),
               .is_cpu = saved["is_cpu"].flag_or(false),
               .has_f64 = saved["has_f64"].flag_or(false),
               .multiprocessors = saved["multiprocessors"].id(),
               .memory = saved["memory_bytes"].count(),
               .cache_bytes = saved["cache_bytes"].count_or_zero(),
               .bus_rate = saved["bus_rate"].maybe(&JsonField::positive),
               .properties = {.id = device.id, .usual_cube_units = saved["cube_units"].id()}};
  if (const auto plane = saved["plane_units"].maybe(&JsonField::id))
    gpu.properties.planes = {*plane, *plane};
  gpu.pci_address = saved["pci_address"].text_or_empty();
  gpu.uuid = saved["uuid"].text_or_empty();
  return gpu;
}

Json known_size(Bytes bytes) {
  return bytes == 0 ? Json() : Json(bytes);
}

// One object for each value of `member`, in ascending order, with the ids of its CPUs.
template <typename Describe>
Json groups_to_json(std::span<const Cpu> cpus, unsigned Cpu::* member, Describe describe) {
  Json list = Json::array();
  for (const std::vector<Cpu>& group : sorted_groups(cpus, member)) {
    Json object = {{"id", group.front().*member}, {"cpus", cpu_ids(group)}};
    object.update(describe(group));
    list.push_back(object);
  }
  return list;
}

Json caches_to_json(std::span<const Cpu> cpus) {
  Json list = Json::array();
  for (const auto& [level, bytes, shared, count] : count_caches(cpus)) {
    std::map<unsigned, std::vector<CpuId>> users;
    for (const Cpu& cpu : cpus) {
      for (const Cache& cache : cpu.caches) {
        if (cache.level == level && cache.bytes == bytes && cache.shared == shared) {
          users[cache.id].push_back(cpu.id);
        }
      }
    }
    Json each = Json::array();
    for (const auto& [id, ids] : users) each.push_back(ids);
    list.push_back(
        {{"level", level}, {"bytes", bytes}, {"shared", shared}, {"count", count}, {"cpus", each}});
  }
  return list;
}

Json nodes_to_json(const Topology& topology) {
  Json list = Json::array();
  for (const NumaNode& node : topology.nodes) {
    list.push_back({{"id", node.id},
                    {"kind", or_null(node.kind)},
                    {"memory_bytes", known_size(node.memory)},
                    {"memory_side_cache_bytes", known_size(node.memory_side_cache)},
                    {"cpus", cpus_of_node(topology.cpus, node.id)}});
  }
  return list;
}

Json gpu_to_json(const GpuFacts& gpu) {
  const auto& planes = gpu.properties.planes;
  return {{"vendor", gpu.vendor},
          {"driver", gpu.driver},
          {"is_cpu", gpu.is_cpu},
          {"multiprocessors", gpu.multiprocessors},
          {"memory_bytes", gpu.memory},
          {"cache_bytes", known_size(gpu.cache_bytes)},
          {"bus_rate", or_null(gpu.bus_rate)},
          {"cube_units", gpu.properties.usual_cube_units},
          {"plane_units", planes ? Json(planes->most_size) : Json()},
          {"has_f64", gpu.has_f64},
          {"pci_address", or_null(gpu.pci_address)},
          {"uuid", or_null(gpu.uuid)}};
}

}  // namespace

DeviceReport read_device(const JsonField& device) {
  const JsonField pages = device["pages"];
  DeviceReport read{
      .id = device["id"].text(),
      .name = device["name"].text(),
      .fingerprint = device["fingerprint"].text_or_empty(),
      .machine = {read_topology(device["topology"]), read_saved_limits(device["limits"])},
      .conditions = {.kernel = device["kernel"].text_or_empty(),
                     .firmware = device["firmware"].text_or_empty(),
                     .microcode = device["microcode"].text_or_empty(),
                     .cpu_signature = device["signature"].text_or_empty(),
                     .simd_features = device["simd"]["features"].texts(),
                     .governor = device["governor"].text_or_empty(),
                     .power_source = device["power_source"].text_or_empty(),
                     .transparent_huge_pages = pages["transparent_huge_pages"].text_or_empty(),
                     .page_bytes = pages["base_bytes"].count_or_zero(),
                     .load_average = device["load_average"].maybe(&JsonField::number)},
      .simd_targets = device["simd"]["targets"].texts(),
      .huge_page_share = pages["huge_share"].maybe(&JsonField::number),
      .pinned = device["pool"]["pinned"].flag_or(false),
      .spinning = device["pool"]["spinning"].flag_or(false),
      .assumed_cache_bytes = device["assumed_cache_bytes"].maybe(&JsonField::count)};
  std::ranges::sort(read.conditions.simd_features);
  if (read.machine.topology.model.empty()) read.machine.topology.model = read.name;
  if (device["platform"].given()) read.platform = read_platform(device["platform"]);
  if (device["gpu"].given()) read.gpu = read_gpu(device["gpu"], read);
  if (device["gpu_status"].given()) read.gpu_status = read_gpu_status(device["gpu_status"]);
  return read;
}

Json topology_to_json(const Topology& topology) {
  const auto nothing = [](std::span<const Cpu>) { return Json::object(); };
  const auto cluster = [](std::span<const Cpu> cpus) {
    return Json{{"package", cpus.front().package}, {"caches", caches_to_json(cpus)}};
  };
  const auto core = [](std::span<const Cpu> cpus) {
    return Json{{"cluster", cpus.front().cluster}, {"kind", cpus.front().kind}};
  };
  return {{"model", topology.model},
          {"installed_cpus", topology.installed_cpus},
          {"usable_cpus", topology.cpus.size()},
          {"memory_bytes", known_size(topology.memory)},
          {"packages", groups_to_json(topology.cpus, &Cpu::package, nothing)},
          {"numa_nodes", nodes_to_json(topology)},
          {"clusters", groups_to_json(topology.cpus, &Cpu::cluster, cluster)},
          {"cores", groups_to_json(topology.cpus, &Cpu::core, core)},
          {"core_kinds", groups_to_json(topology.cpus, &Cpu::kind, nothing)},
          {"placement_order", cpu_ids(topology.cpus)}};
}

Json limits_to_json(const Limits& limits) {
  const auto& policy = limits.memory_policy;
  return {{"cpu_quota", limits.quota ? Json(limits.quota->cpus) : Json()},
          {"cpu_quota_period", limits.quota ? Json(limits.quota->period.count()) : Json()},
          {"memory_bytes", or_null(limits.memory)},
          {"memory_policy",
           policy ? Json{{"mode", name_of(policy->mode)}, {"nodes", policy->nodes}} : Json()}};
}

Json device_to_json(const DeviceReport& device) {
  if (device.gpu) {
    return {{"id", device.id},
            {"name", device.name},
            {"fingerprint", device.fingerprint},
            {"gpu", gpu_to_json(*device.gpu)},
            {"gpu_status", device.gpu_status ? gpu_status_to_json(*device.gpu_status) : Json()}};
  }
  const Conditions& conditions = device.conditions;
  return {{"id", device.id},
          {"name", device.name},
          {"fingerprint", device.fingerprint},
          {"signature", or_null(conditions.cpu_signature)},
          {"topology", topology_to_json(device.machine.topology)},
          {"limits", limits_to_json(device.machine.limits)},
          {"assumed_cache_bytes", or_null(device.assumed_cache_bytes)},
          {"simd", {{"features", conditions.simd_features}, {"targets", device.simd_targets}}},
          {"pages",
           {{"base_bytes", conditions.page_bytes},
            {"transparent_huge_pages", or_null(conditions.transparent_huge_pages)},
            {"huge_share", or_null(device.huge_page_share)}}},
          {"pool", {{"pinned", device.pinned}, {"spinning", device.spinning}}},
          {"kernel", or_null(conditions.kernel)},
          {"firmware", or_null(conditions.firmware)},
          {"microcode", or_null(conditions.microcode)},
          {"governor", or_null(conditions.governor)},
          {"power_source", or_null(conditions.power_source)},
          {"load_average", or_null(conditions.load_average)},
          {"memory", memory_bus_to_json(device)},
          {"platform", device.platform ? platform_to_json(*device.platform) : Json()}};
}

}  // namespace cubeprobe::formats
