// The CPU's buffers: anonymous memory, usually on transparent huge pages. Linux only.
#pragma once

#include "lib/base/system.hpp"
#include "lib/runtime/launch/device.hpp"

namespace cubeprobe {

enum class Pages { huge, small };

// The size of a transparent huge page: 2 MiB on most kernels, and 512 MiB with pages of 64 KiB.
Bytes huge_page_bytes();

class HostBuffer final : public Buffer {
 public:
  // Touches nothing, so that the workers can fault the pages in together. `node` is ignored if the
  // user's memory policy sends pages elsewhere.
  HostBuffer(const Device& device, Bytes size, std::optional<NodeId> node, Pages pages);

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] Residency residency() const override;

 private:
  void write(Bytes offset, std::span<const std::byte> bytes) override;
  void read(Bytes offset, std::span<std::byte> bytes) const override;

  Bytes granule_;  // The buffer's address and mapped size are multiples of this.
  Mapping mapping_;
  std::byte* data_;
  std::optional<NodeId> node_;
};

}  // namespace cubeprobe
