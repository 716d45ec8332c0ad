// The CPU as a device: unit i of a cube is worker i of a pool.
#pragma once

#include "lib/launch/device.hpp"
#include "lib/pool/pool.hpp"

namespace cubeprobe {

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(Pool& pool);

  [[nodiscard]] const DeviceProperties& properties() const override { return properties_; }
  std::unique_ptr<Buffer> allocate(Bytes size, std::optional<NodeId> node) override;

 private:
  void execute(const Kernel& kernel, const Shape& shape, const Bindings& bindings) override;

  Pool& pool_;
  DeviceProperties properties_;
};

}  // namespace cubeprobe
