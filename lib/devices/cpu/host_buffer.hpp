// The CPU's buffers: anonymous memory, usually on transparent huge pages. Linux only.
#pragma once

#include "lib/core/system.hpp"
#include "lib/launch/device.hpp"

namespace cubeprobe {

enum class Pages { huge, small };

class HostBuffer final : public Buffer {
 public:
  // Touches nothing, so that the workers can fault the pages in together.
  HostBuffer(const Device& device, Bytes size, std::optional<NodeId> node, Pages pages);

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] Residency residency() const override;

 private:
  void write(Bytes offset, std::span<const std::byte> bytes) override;
  void read(Bytes offset, std::span<std::byte> bytes) const override;

  Mapping mapping_;
  std::byte* data_;
  std::optional<NodeId> node_;
};

}  // namespace cubeprobe
