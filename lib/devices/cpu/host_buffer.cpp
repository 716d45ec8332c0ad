#include "lib/devices/cpu/host_buffer.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fmt/format.h>

#include "lib/core/files.hpp"
#include "lib/core/text.hpp"

namespace cubeprobe {
namespace {

constexpr Bytes huge_page_bytes = 2 * mib;

// A preference, since binding to a full node would have the process killed. If the call is refused,
// as it is in many containers, first touch by the node's own workers has the same effect.
void prefer_node(std::byte* data, Bytes size, NodeId node) {
  constexpr unsigned word_bits = 64;
  std::vector<unsigned long> mask(node / word_bits + 2);  // The kernel ignores the last bit.
  mask[node / word_bits] = 1UL << (node % word_bits);
  syscall(SYS_mbind, data, size, MPOL_PREFERRED, mask.data(), mask.size() * word_bits, 0);
}

std::optional<double> remote_share(std::byte* data, Bytes size, NodeId node) {
  constexpr std::size_t samples = 256;
  std::vector<void*> pages(samples);
  for (std::size_t i = 0; i < samples; ++i) pages[i] = data + size / samples * i;
  std::vector<int> nodes(samples);
  // With no destinations, move_pages only says where each page is.
  if (syscall(SYS_move_pages, 0, samples, pages.data(), nullptr, nodes.data(), 0) != 0) {
    return std::nullopt;
  }
  const auto remote = std::ranges::count_if(
      nodes, [&](int found) { return found >= 0 && std::cmp_not_equal(found, node); });
  return static_cast<double>(remote) / samples;
}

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

HostBuffer::HostBuffer(const Device& device, Bytes size, std::optional<NodeId> node, Pages pages)
    : Buffer(device, size),
      mapping_(size + (size >= huge_page_bytes ? 2 * huge_page_bytes : 1)),
      data_(mapping_.bytes().data()),
      node_(node) {
  if (size >= huge_page_bytes) {
    // The slack left at both ends keeps the kernel from merging this range with a neighbour, so
    // it has an entry of its own in smaps.
    data_ += huge_page_bytes - std::bit_cast<std::uintptr_t>(data_) % huge_page_bytes;
    madvise(data_, size, pages == Pages::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }
  if (node) prefer_node(data_, size, *node);
}

Residency HostBuffer::residency() const {
  return {.huge_page_share = size() >= huge_page_bytes ? huge_page_share(data_) : std::nullopt,
          .remote_share = node_ ? remote_share(data_, size(), *node_) : std::nullopt};
}

void HostBuffer::write(Bytes offset, std::span<const std::byte> bytes) {
  std::ranges::copy(bytes, data_ + offset);
}

void HostBuffer::read(Bytes offset, std::span<std::byte> bytes) const {
  std::copy_n(data_ + offset, bytes.size(), bytes.begin());
}

}  // namespace cubeprobe
