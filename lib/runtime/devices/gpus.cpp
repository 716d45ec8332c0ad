#include "lib/runtime/devices/gpus.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "lib/base/error.hpp"
#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "lib/runtime/devices/cuda/cuda.hpp"
#include "lib/runtime/devices/opencl/opencl.hpp"

namespace cubeprobe {
namespace {

struct Driver {
  std::vector<GpuFacts> (*list)() = nullptr;
  std::unique_ptr<Gpu> (*open)(const GpuFacts&, std::size_t index) = nullptr;
};

Driver driver_of([[maybe_unused]] std::string_view backend) {
#ifdef CUBEPROBE_CUDA
  if (backend == "cuda") return {list_cuda_gpus, open_cuda_gpu};
#endif
#ifdef CUBEPROBE_OPENCL
  if (backend == "opencl") return {list_opencl_gpus, open_opencl_gpu};
#endif
  return {};
}

Backend start_backend(std::string_view name) {
  const Driver driver = driver_of(name);
  // If a card still answers on the bus, then only software keeps it from being listed.
  const auto failed = [&](std::string trouble) {
    const NvidiaCards cards = name == "cuda" ? nvidia_cards() : NvidiaCards::none;
    return Backend{
        {}, std::move(trouble), cards != NvidiaCards::none, cards == NvidiaCards::answering};
  };
  if (driver.list == nullptr) {
    return failed(name == "cuda" ? "this cubeprobe was built without nvcc"
                                 : "this cubeprobe was built without OpenCL's headers");
  }
  try {
    const StopSignalsHeld held;  // Threads that the driver starts must not receive Ctrl-C.
    const std::vector<GpuFacts> gpus = driver.list();
    return gpus.empty() ? failed("the driver lists no device") : Backend{gpus};
  } catch (const Refused& error) {
    return {{}, error.what(), true, true};
  } catch (const Unavailable& error) {
    return failed(error.what());
  }
}

ChosenGpu missing_gpu(const std::string& id, const Backend& backend) {
  const DeviceProperties usual{.id = id,
                               .usual_cube_units = gpu_cube_units,
                               .max_cube_units = gpu_cube_units,
                               .max_cube_size = {gpu_cube_units, gpu_cube_units, 64},
                               .max_cube_count = {INT32_MAX, 65535, 65535},
                               .max_shared_bytes = 48 * kib,
                               .planes = Planes{32, 32},
                               .vector_bytes = 16};
  return {{.has_f64 = true, .memory = 8 * gib, .largest_buffer = 8 * gib, .properties = usual},
          fmt::format("there is no device {}: {}", id,
                      backend.gpus.empty()
                          ? backend.trouble
                          : "the driver lists " + counted(backend.gpus.size(), "device")),
          backend.driver_problem};
}

std::vector<ChosenGpu> gpus_named(const std::string& name, const Backend& backend) {
  const bool whole = name == backend_of(name);
  std::vector<ChosenGpu> found;
  for (const GpuFacts& facts : backend.gpus) {
    if (whole || facts.id() == name) found.push_back({facts});
  }
  if (found.empty()) found.push_back(missing_gpu(whole ? name + ":0" : name, backend));
  return found;
}

std::vector<ChosenGpu> real_gpus(const Backend& cuda, const Backend& opencl) {
  std::vector<ChosenGpu> found;
  for (const GpuFacts& facts : cuda.gpus) found.push_back({facts});
  for (const GpuFacts& facts : opencl.gpus) {
    const bool twice = facts.vendor.starts_with("NVIDIA") &&
                       std::ranges::count(cuda.gpus, facts.name, &GpuFacts::name) > 0;
    if (!facts.is_cpu && !twice) found.push_back({facts});
  }
  const auto is_nvidia = [](const ChosenGpu& gpu) {
    return gpu.facts.vendor.starts_with("NVIDIA");
  };
  if (cuda.has_unreached_gpus && std::ranges::none_of(found, is_nvidia))
    found.push_back(missing_gpu("cuda:0", cuda));
  return found;
}

}  // namespace

const Backend& backend_named(std::string_view name) {
  static std::map<std::string, Backend> started;
  const auto [at, is_new] = started.try_emplace(std::string(name));
  if (is_new) at->second = start_backend(name);
  return at->second;
}

std::vector<ChosenGpu> choose_gpus(std::span<const std::string> names,
                                   const Backend& (*find)(std::string_view)) {
  std::vector<ChosenGpu> chosen;
  std::set<std::string> ids;
  for (const std::string& name : names) {
    const bool of_gpus = std::ranges::count(backend_names, backend_of(name)) > 0;
    if (!of_gpus && name != "all") continue;
    for (const ChosenGpu& gpu : of_gpus ? gpus_named(name, find(backend_of(name)))
                                        : real_gpus(find("cuda"), find("opencl"))) {
      if (ids.insert(gpu.facts.id()).second) chosen.push_back(gpu);
    }
  }
  return chosen;
}

NvidiaCards nvidia_cards(const std::filesystem::path& root) {
  std::error_code absent;
  NvidiaCards found = NvidiaCards::none;
  for (const auto& entry :
       std::filesystem::directory_iterator(root / "sys/bus/pci/devices", absent)) {
    const std::filesystem::path& device = entry.path();
    if (read_system_file(device / "vendor") != "0x10de" ||
        !read_system_file(device / "class").starts_with("0x03"))
      continue;
    // A dead card keeps its "vendor", which the kernel remembers, but its "config" reads as all
    // ones.
    if (read_system_file(device / "config").starts_with("\xff\xff\xff\xff\xff\xff\xff\xff"))
      return NvidiaCards::one_is_dead;
    found = NvidiaCards::answering;
  }
  return found;
}

std::optional<NodeId> node_of_gpu(const GpuFacts& gpu, const std::filesystem::path& root) {
  // The kernel writes -1 for no node.
  const auto node =
      to_number(read_system_file(root / "sys/bus/pci/devices" / gpu.pci_address / "numa_node"));
  return node ? std::optional(static_cast<NodeId>(*node)) : std::nullopt;
}

std::unique_ptr<Gpu> open_gpu(const GpuFacts& facts) {
  const StopSignalsHeld held;
  const Driver driver = driver_of(backend_of(facts.id()));
  if (driver.open == nullptr) throw Unavailable("there is no device {}", facts.id());
  return driver.open(facts, parse_count(split(facts.id(), ':').back()));
}

}  // namespace cubeprobe
