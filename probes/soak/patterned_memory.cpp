#include "probes/soak/patterned_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/error.hpp"
#include "lib/runtime/devices/cpu/host_buffer.hpp"
#include "lib/runtime/pool/index_range.hpp"
#include "probes/support/cpu/arena.hpp"

namespace cubeprobe::probes::soak {

PatternedMemory::PatternedMemory(CpuDevice& device, std::span<const Share> shares)
    : cpus_(device.cpus()), stopwatch_(device), ranges_(cpus_.size()) {
  std::vector<std::span<std::byte>> watched;
  for (const Share& share : shares) {
    std::vector<std::size_t> users;
    for (std::size_t worker = 0; worker < cpus_.size(); ++worker) {
      if (!share.node || cpus_[worker].node == share.node) users.push_back(worker);
    }
    const std::uint64_t blocks = share.array_bytes / sizeof(std::uint64_t) / soak_block_words;
    for (std::size_t at = 0; at < users.size(); ++at) {
      const IndexRange own = split_evenly({0, blocks}, users.size())[at];
      ranges_[users[at]] = {buffers_.size(), own.begin * soak_block_words,
                            own.end * soak_block_words};
    }
    buffers_.push_back(device.allocate(share.array_bytes, share.node));
    watched.push_back(bytes_of(buffers_.size() - 1));
  }
  trap_.emplace(std::move(watched));
}

std::span<std::byte> PatternedMemory::bytes_of(std::size_t buffer) const {
  const auto& own = dynamic_cast<const HostBuffer&>(*buffers_[buffer]);
  return {own.data(), own.size()};
}

std::vector<Tally> PatternedMemory::run(Seconds about) {
  std::vector<Tally> tallies = stopwatch_.run(*soak_kernel(ranges_), first_workers(cpus_.size()),
                                              about, [&](Launcher& launcher) {
                                                for (const auto& buffer : buffers_)
                                                  launcher.output(all_words(*buffer));
                                              });
  if (const auto address = trap_ ? trap_->lost_address() : std::nullopt) {
    throw WrongResult(
        "the memory had an uncorrectable error at virtual address {:#x}, and the kernel took that "
        "page away; its log has the physical address",
        *address);
  }
  return tallies;
}

bool PatternedMemory::fill(Seconds about) {
  run(about);
  return std::ranges::any_of(ranges_, [](const SoakRange& each) { return each.next < each.end; });
}

Residency PatternedMemory::finish_filling() {
  for (SoakRange& range : ranges_) {
    range.end = std::exchange(range.next, range.begin);
    range.pass = 1;
  }
  std::vector<Residency> parts;
  for (const auto& buffer : buffers_) parts.push_back(buffer->residency());
  return combined_residency(parts);
}

Sample PatternedMemory::check(Seconds about) {
  const std::vector<Tally> tallies = run(about);
  for (std::size_t worker = 0; worker < ranges_.size(); ++worker) {
    const std::optional<WrongWord>& wrong = ranges_[worker].wrong;
    if (!wrong) continue;
    const Cpu& cpu = cpus_[worker];
    throw WrongResult(
        "CPU {}{} read {:#018x} for {:#018x} at virtual address {:#x}, byte {} of its buffer, in "
        "pass {}; the wrong bits are {:#x}",
        cpu.id, cpu.node ? fmt::format(" on NUMA node {}", *cpu.node) : "", wrong->found,
        wrong->expected, wrong->address, wrong->index * sizeof(std::uint64_t), ranges_[worker].pass,
        wrong->found ^ wrong->expected);
  }
  return sample_of(tallies, 2 * sizeof(std::uint64_t));
}

Bytes PatternedMemory::release(Bytes wanted) {
  const Bytes before = footprint();
  const double kept_share =
      1 - std::min(1.0, static_cast<double>(wanted) / static_cast<double>(before));
  const auto page = static_cast<Bytes>(sysconf(_SC_PAGESIZE));
  for (SoakRange& range : ranges_) {
    const auto words =
        static_cast<std::uint64_t>(static_cast<double>(range.end - range.begin) * kept_share);
    const std::uint64_t end =
        range.begin + std::max(round_down(words, soak_block_words), soak_block_words);
    if (end >= range.end) continue;
    // A page that a neighbouring range shares must stay.
    const Bytes from = round_up(end * sizeof(std::uint64_t), page);
    const Bytes to = round_down(range.end * sizeof(std::uint64_t), page);
    if (from < to) madvise(bytes_of(range.buffer).subspan(from).data(), to - from, MADV_DONTNEED);
    range.end = end;
    range.next = std::min(range.next, end);
  }
  return before - footprint();
}

Bytes PatternedMemory::unfilled() const {
  Bytes total = 0;
  for (const SoakRange& range : ranges_) total += (range.end - range.next) * sizeof(std::uint64_t);
  return total;
}

Bytes PatternedMemory::footprint() const {
  Bytes total = 0;
  for (const SoakRange& range : ranges_) total += (range.end - range.begin) * sizeof(std::uint64_t);
  return total;
}

double PatternedMemory::passes() const {
  double least = std::numeric_limits<double>::max();
  for (const SoakRange& range : ranges_) {
    least = std::min(least, static_cast<double>(range.pass - 1) +
                                static_cast<double>(range.next - range.begin) /
                                    static_cast<double>(range.end - range.begin));
  }
  return least;
}

}  // namespace cubeprobe::probes::soak
