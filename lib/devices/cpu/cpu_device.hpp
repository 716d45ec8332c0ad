// The CPU as a device: units run on the workers of a pool.
#pragma once

#include "lib/launch/device.hpp"
#include "lib/pool/nested_pools.hpp"

namespace cubeprobe {

// Of a CPU with this many workers. A plan needs them before there is a pool.
DeviceProperties cpu_properties(std::size_t workers);

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(NestedPools pools);

  [[nodiscard]] const DeviceProperties& properties() const override { return properties_; }
  std::unique_ptr<Buffer> allocate(Bytes size, std::optional<NodeId> node) override;
  std::unique_ptr<Stream> open_stream() override;

 private:
  NestedPools pools_;
  DeviceProperties properties_;
};

}  // namespace cubeprobe
