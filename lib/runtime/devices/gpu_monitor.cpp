#include "lib/runtime/devices/gpu_monitor.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <dlfcn.h>

#include <fmt/format.h>

#include "lib/base/system.hpp"

namespace cubeprobe {
namespace {

// The values of nvml.h, which a build doesn't need.
constexpr int nvml_success = 0;
constexpr int nvml_gpu_is_lost = 15;
constexpr int nvml_multiprocessor_clock = 1;
constexpr int nvml_core_sensor = 0;
constexpr int nvml_volatile_counter = 0;
constexpr int nvml_aggregate_counter = 1;
constexpr int nvml_uncorrected_error = 1;
constexpr std::array<std::pair<std::uint64_t, const char*>, 4> nvml_throttle_reasons{
    {{0x4, "power-cap"}, {0x8, "hardware-slowdown"}, {0x60, "thermal"}, {0x80, "power-brake"}}};

// An older driver may lack the function.
template <typename... Arguments>
int nvml_call(const char* name, Arguments... arguments) {
  static void* const library = []() -> void* {
    const StopSignalsHeld held;  // Threads that the library starts must not receive Ctrl-C.
    void* const opened = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    void* const start = opened == nullptr ? nullptr : dlsym(opened, "nvmlInit_v2");
    return start != nullptr && reinterpret_cast<int (*)()>(start)() == nvml_success ? opened
                                                                                    : nullptr;
  }();
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  return function == nullptr ? -1 : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

// For a function that puts its answer in its last parameter.
template <typename Answer, typename... Arguments>
std::optional<Answer> nvml_ask(const char* name, Arguments... arguments) {
  Answer answer{};
  return nvml_call(name, arguments..., &answer) == nvml_success ? std::optional(answer)
                                                                : std::nullopt;
}

std::optional<GpuLink> nvml_link(void* device, const char* generation_query,
                                 const char* lanes_query) {
  const unsigned generation = nvml_ask<unsigned>(generation_query, device).value_or(0);
  const unsigned lanes = nvml_ask<unsigned>(lanes_query, device).value_or(0);
  return generation == 0 || lanes == 0 ? std::nullopt : std::optional(GpuLink{generation, lanes});
}

std::optional<double> nvml_clock(void* device, const char* query) {
  const auto megahertz = nvml_ask<unsigned>(query, device, nvml_multiprocessor_clock);
  return megahertz ? std::optional(*megahertz * 1e6) : std::nullopt;
}

std::optional<std::vector<unsigned>> nvml_processes(void* device, const char* query) {
  struct ProcessInfo {  // As nvmlProcessInfo_t.
    unsigned id;
    std::uint64_t memory;
    std::array<unsigned, 2> instances;
  };
  std::vector<ProcessInfo> listed(1024);
  auto count = static_cast<unsigned>(listed.size());
  if (nvml_call(query, device, &count, static_cast<void*>(listed.data())) != nvml_success)
    return std::nullopt;
  std::vector<unsigned> ids;
  for (const ProcessInfo& process : std::span(listed).first(count)) ids.push_back(process.id);
  return ids;
}

// From Ampere on, a GPU remaps rows. Earlier ones retire pages.
void add_repairs(GpuStatus& status, void* device) {
  std::array<unsigned, 2> rows{};  // Remapped for corrected errors, and for uncorrected ones.
  unsigned pending = 0;
  unsigned failed = 0;
  if (nvml_call("nvmlDeviceGetRemappedRows", device, &rows.front(), &rows.back(), &pending,
                &failed) == nvml_success) {
    status.repair_pending = pending != 0;
    status.repair_failed = failed != 0;
  } else if (const auto retiring =
                 nvml_ask<int>("nvmlDeviceGetRetiredPagesPendingStatus", device)) {
    status.repair_pending = *retiring != 0;
  }
}

std::string nvml_address(void* device) {
  struct PciInfo {  // As nvmlPciInfo_t.
    std::array<char, 16> legacy_text;
    unsigned domain;
    unsigned bus;
    unsigned slot;
    std::array<unsigned, 2> product_ids;
    std::array<char, 32> text;
  };
  PciInfo pci{};
  if (nvml_call("nvmlDeviceGetPciInfo_v3", device, static_cast<void*>(&pci)) != nvml_success)
    return {};
  return fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.slot);
}

}  // namespace

std::vector<IdleGpu> idle_nvidia_gpus() {
  std::vector<IdleGpu> gpus;
  const unsigned count = nvml_ask<unsigned>("nvmlDeviceGetCount_v2").value_or(0);
  for (unsigned index = 0; index < count; ++index) {
    const DeviceProperties numbered{.id = fmt::format("GPU {}", index)};
    void* device = nullptr;
    if (const int error = nvml_call("nvmlDeviceGetHandleByIndex_v2", index, &device);
        error != nvml_success) {
      gpus.push_back({{.properties = numbered}, {.lost = error == nvml_gpu_is_lost}});
      continue;
    }
    std::array<char, 96> name{};
    nvml_call("nvmlDeviceGetName", device, name.data(), static_cast<unsigned>(name.size() - 1));
    const GpuFacts facts{.name = name.data(),
                         .vendor = "NVIDIA",
                         .properties = numbered,
                         .pci_address = nvml_address(device)};
    GpuMonitor monitor(facts);
    monitor.look();
    GpuStatus status = monitor.status().value_or(GpuStatus{});
    // An idle GPU lowers its link, and `look` takes one of the processes for this one.
    status.link.reset();
    status.other_processes.reset();
    // A notebook's driver may hold back an idle GPU for heat while that is cold.
    constexpr double least_hot_celsius = 70;
    if (status.celsius.value_or(0) < least_hot_celsius) status.throttle_reasons.erase("thermal");
    gpus.push_back({facts, status});
  }
  return gpus;
}

GpuMonitor::GpuMonitor(const GpuFacts& gpu)
    : is_partition_(gpu.name.find("MIG") != std::string::npos) {
  if (!gpu.vendor.starts_with("NVIDIA") || gpu.pci_address.empty()) return;
  device_ = nvml_ask<void*>("nvmlDeviceGetHandleByPciBusId_v2", gpu.pci_address.c_str())
                .value_or(nullptr);
  if (device_ == nullptr) return;
  GpuStatus& status = status_.emplace();
  status.possible_link =
      nvml_link(device_, "nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth");
  status.most_clock_hz = nvml_clock(device_, "nvmlDeviceGetMaxClockInfo");
  count_errors();
}

void GpuMonitor::look() {
  if (!status_) return;
  GpuStatus& status = *status_;
  if (const auto now = nvml_link(device_, "nvmlDeviceGetCurrPcieLinkGeneration",
                                 "nvmlDeviceGetCurrPcieLinkWidth")) {
    const GpuLink best = status.link.value_or(*now);
    status.link = {std::max(best.generation, now->generation), std::max(best.lanes, now->lanes)};
  }
  status.clock_hz = nvml_clock(device_, "nvmlDeviceGetClockInfo");
  status.celsius = nvml_ask<unsigned>("nvmlDeviceGetTemperature", device_, nvml_core_sensor);
  const std::uint64_t reasons =
      nvml_ask<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons", device_).value_or(0);
  for (const auto& [bits, name] : nvml_throttle_reasons) {
    if ((reasons & bits) != 0) status.throttle_reasons.insert(name);
  }
  count_processes(status);
}

void GpuMonitor::count_errors() {
  if (!status_) return;
  GpuStatus& status = *status_;
  for (int type = 0; std::optional<GpuErrorCount>* const count :
                     {&status.corrected_errors, &status.uncorrected_errors}) {
    const auto total = nvml_ask<std::uint64_t>("nvmlDeviceGetTotalEccErrors", device_, type++,
                                               nvml_volatile_counter);
    if (!total) continue;
    const GpuErrorCount before = count->value_or(GpuErrorCount{*total});
    *count = GpuErrorCount{*total, before.during + std::max(*total, before.total) - before.total};
  }
  status.lifetime_uncorrected_errors = nvml_ask<std::uint64_t>(
      "nvmlDeviceGetTotalEccErrors", device_, nvml_uncorrected_error, nvml_aggregate_counter);
  add_repairs(status, device_);
}

// Process ids mean nothing across containers, so this process is taken to be one of those listed.
void GpuMonitor::count_processes(GpuStatus& status) {
  auto computing = nvml_processes(device_, "nvmlDeviceGetComputeRunningProcesses_v3");
  if (is_partition_ || !computing) return;
  // A desktop's programs may be on both lists, and stay there while idle.
  for (const unsigned id : nvml_processes(device_, "nvmlDeviceGetGraphicsRunningProcesses_v3")
                               .value_or(std::vector<unsigned>{}))
    std::erase(*computing, id);
  others_now_ = std::max(static_cast<unsigned>(computing->size()), 1U) - 1;
  status.other_processes = std::max(status.other_processes.value_or(0), others_now_);
}

}  // namespace cubeprobe
