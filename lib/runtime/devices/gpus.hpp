// Finds and opens GPUs. A back end is started only when it is asked for.
#pragma once

#include <array>
#include <filesystem>

#include "lib/runtime/launch/gpu.hpp"

namespace cubeprobe {

inline constexpr std::array<std::string_view, 2> backend_names{"cuda", "opencl"};

struct Backend {
  std::vector<GpuFacts> gpus;
  std::string trouble;              // Why `gpus` is empty, if it is.
  bool has_unreached_gpus = false;  // The machine has GPUs that this back end could not list.
  bool driver_problem = false;      // The cause is a missing or mismatched driver.
};

const Backend& backend_named(std::string_view name);

struct ChosenGpu {
  GpuFacts facts;  // Placeholder values for a missing GPU, so that its results can be named.
  std::optional<std::string> missing;
  bool refused = false;  // It is missing for a reason that says nothing of the hardware.
};

// Each name is "all", a back end or a device id; others are ignored. "all" leaves out an OpenCL
// device that is the host's CPU, or that CUDA lists too. It has a missing GPU for an NVIDIA card
// that no back end reaches.
std::vector<ChosenGpu> choose_gpus(std::span<const std::string> names,
                                   const Backend& (*find)(std::string_view) = backend_named);

// NVIDIA's GPUs on the PCI bus under `root`. A dead one is still listed, but reads as all ones.
enum class NvidiaCards { none, answering, one_is_dead };
NvidiaCards nvidia_cards(const std::filesystem::path& root = "/");
// The NUMA node that the GPU is attached to, if the kernel knows it.
std::optional<NodeId> node_of_gpu(const GpuFacts& gpu, const std::filesystem::path& root = "/");

// Opens a GPU that a back end listed. Throws Unavailable.
std::unique_ptr<Gpu> open_gpu(const GpuFacts& facts);

}  // namespace cubeprobe
