// Watches an NVIDIA GPU through NVML, which is opened at run time. It changes no setting.
#pragma once

#include <vector>

#include "lib/machine/gpu_facts.hpp"
#include "lib/machine/gpu_status.hpp"

namespace cubeprobe {

struct IdleGpu {
  // An id such as "GPU 0", as in nvidia-smi, and if it could be opened its name and PCI address.
  GpuFacts facts;
  GpuStatus status;
};

// What NVML knows of each GPU without any work being run on it. Empty without NVML.
std::vector<IdleGpu> idle_nvidia_gpus();

class GpuMonitor {
 public:
  explicit GpuMonitor(const GpuFacts& gpu);

  // Reads the link, the clock and the processes of a GPU that this process has open. Call it
  // straight after some work, while the link and clock are still up.
  void look();
  // Reads the counts of ECC errors and the state of their repair, which works after the GPU has
  // failed too.
  void count_errors();
  // Nothing without NVML, or if it doesn't know the GPU.
  [[nodiscard]] const std::optional<GpuStatus>& status() const { return status_; }
  [[nodiscard]] bool has_other_processes() const { return others_now_ > 0; }

 private:
  void count_processes(GpuStatus& status);

  void* device_ = nullptr;
  // The processes of a MIG instance's parent may all be on other instances.
  bool is_partition_;
  unsigned others_now_ = 0;
  std::optional<GpuStatus> status_;
};

}  // namespace cubeprobe
