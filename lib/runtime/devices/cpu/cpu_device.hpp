// The CPU as a device: units run on the workers of a pool.
#pragma once

#include "lib/machine/worker_set.hpp"
#include "lib/runtime/devices/cpu/host_buffer.hpp"
#include "lib/runtime/pool/nested_pools.hpp"

namespace cubeprobe {

// The properties of a CPU device with this many workers, for planning before there is a pool.
DeviceProperties cpu_properties(std::size_t workers);

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(NestedPools pools);

  [[nodiscard]] const DeviceProperties& properties() const override { return properties_; }
  std::unique_ptr<Buffer> allocate(Bytes size, std::optional<NodeId> node) override;
  std::unique_ptr<Stream> open_stream() override;

  std::unique_ptr<Buffer> allocate_on(Pages pages, Bytes size, std::optional<NodeId> node);
  // Opens a stream whose launches are one cube, with unit i on worker `worker_set[i]`.
  std::unique_ptr<Stream> open_stream_on(WorkerSet worker_set);
  [[nodiscard]] std::span<const Cpu> cpus() const { return pools_.cpus(); }

 private:
  NestedPools pools_;
  DeviceProperties properties_;
};

}  // namespace cubeprobe
