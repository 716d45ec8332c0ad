#include "lib/runtime/devices/cpu/host_buffer.hpp"

#include <algorithm>
#include <bit>

#include <sys/mman.h>

#include <fmt/format.h>

#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/pages.hpp"
#include "lib/runtime/devices/cpu/page_placement.hpp"

namespace cubeprobe {
namespace {

std::optional<double> huge_page_share(const std::byte* data) {
  const std::string maps = "\n" + read_system_file("/proc/self/smaps");
  const std::size_t entry =
      maps.find(fmt::format("\n{:08x}-", std::bit_cast<std::uintptr_t>(data)));
  if (entry == std::string::npos) return std::nullopt;
  const auto kibibytes = [&](std::string_view key) {
    const auto value = table_value(std::string_view(maps).substr(entry, 4 * kib), key);
    return to_number(split(value.value_or(""), ' ').front());
  };
  const auto resident = kibibytes("Rss");
  const auto huge = kibibytes("AnonHugePages");
  if (!resident || !huge || *resident == 0) return std::nullopt;
  return static_cast<double>(*huge) / static_cast<double>(*resident);
}

}  // namespace

Bytes huge_page_bytes() {
  static const Bytes bytes = read_huge_page_bytes();
  return bytes == 0 ? usual_huge_page_bytes : bytes;
}

HostBuffer::HostBuffer(const Device& device, Bytes size, std::optional<NodeId> node, Pages pages)
    : Buffer(device, size),
      granule_(page_granule(size, pages == Pages::huge ? huge_page_bytes() : 0)),
      mapping_(round_up(size, granule_) + granule_),
      data_(mapping_.bytes().data()) {
  const Bytes rounded = round_up(size, granule_);
  if (granule_ > 1) {
    data_ += granule_ - std::bit_cast<std::uintptr_t>(data_) % granule_;
    // The padding before the range lacks this flag, so the range gets its own entry in smaps.
    madvise(data_, rounded, MADV_DONTDUMP);
    if (pages == Pages::huge) madvise(data_, rounded, MADV_HUGEPAGE);
  }
  if (node && place_on_node({data_, rounded}, *node)) node_ = node;
}

Residency HostBuffer::residency() const {
  return {.huge_page_share = granule_ > 1 ? huge_page_share(data_) : std::nullopt,
          .remote_share = node_ ? share_off_node({data_, size()}, *node_) : std::nullopt};
}

void HostBuffer::write(Bytes offset, std::span<const std::byte> bytes) {
  std::ranges::copy(bytes, data_ + offset);
}

void HostBuffer::read(Bytes offset, std::span<std::byte> bytes) const {
  std::copy_n(data_ + offset, bytes.size(), bytes.begin());
}

}  // namespace cubeprobe
