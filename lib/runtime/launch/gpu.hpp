// What the CUDA and OpenCL back ends offer beyond a device. Whatever the driver refuses throws an
// Unavailable with the driver's own message.
#pragma once

#include <string_view>

#include "lib/base/error.hpp"
#include "lib/machine/gpu_facts.hpp"
#include "lib/runtime/launch/device.hpp"
#include "lib/runtime/launch/table.h"

namespace cubeprobe {

// One function of a source in kernels/gpu/, with values for its parameters. It takes three arrays.
struct GpuKernel : Kernel {
  std::vector<std::string_view> sources;  // OpenCL compiles them, joined.
  std::string entry;
  std::vector<std::pair<std::string, ElementType>> types;
  std::vector<std::pair<std::string, int>> constants;
  bool uses_planes = false;
  bool uses_barriers = false;
  const void* compiled = nullptr;  // The CUDA function; null in a build without CUDA.
};

// Both functions throw LaunchError for a kernel or arguments that a GPU can't take.
const GpuKernel& as_gpu_kernel(const Kernel& kernel);
KernelTable table_of(const Arguments& arguments);

// In the usual five groups of hexadecimal digits.
std::string uuid_text(std::span<const std::byte, 16> bytes);

enum class Direction { to_device, to_host };

// A buffer's own copies are complete when they return, and are not ordered with launches.
class GpuStream : public Stream {
 public:
  using Stream::Stream;

  // Queues a copy of a whole buffer, to or from as much pinned memory.
  virtual void start_copy(Buffer& buffer, std::span<std::byte> pinned, Direction direction) = 0;
  // Queues a copy of a whole buffer to one of another GPU of this back end.
  virtual void start_peer_copy(const Buffer& /*from*/, Buffer& /*to*/) {
    throw LaunchError("this back end can't copy between GPUs");
  }

  virtual void start_clock() = 0;
  // Waits, and returns the device's own time for the launches since start_clock. There must be at
  // least one, and none may be a kernel's first launch.
  virtual Seconds stop_clock() = 0;
};

// Host memory that the device can reach without staging.
class PinnedMemory : Immovable {
 public:
  virtual ~PinnedMemory() = default;
  [[nodiscard]] virtual std::span<std::byte> bytes() const = 0;
};

class Gpu : public Device {
 public:
  explicit Gpu(GpuFacts facts) : facts_(std::move(facts)) {}

  [[nodiscard]] const GpuFacts& facts() const { return facts_; }
  [[nodiscard]] const DeviceProperties& properties() const final { return facts_.properties; }
  std::unique_ptr<Stream> open_stream() final { return open_timed_stream(); }

  virtual std::unique_ptr<GpuStream> open_timed_stream() = 0;
  virtual std::unique_ptr<PinnedMemory> allocate_pinned(Bytes size) = 0;
  // The time spent compiling kernels so far, which counts as set-up.
  [[nodiscard]] virtual Seconds compile_time() const { return {}; }
  // The memory already in use when the GPU was opened, or 0 if the driver doesn't say.
  [[nodiscard]] virtual Bytes memory_taken() const { return 0; }

 private:
  GpuFacts facts_;
};

}  // namespace cubeprobe
