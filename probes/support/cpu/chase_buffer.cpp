#include "probes/support/cpu/chase_buffer.hpp"

#include <algorithm>
#include <stdexcept>

#include "kernels/latency/chase.hpp"
#include "lib/base/error.hpp"
#include "lib/machine/memory.hpp"

namespace cubeprobe::probes {

Share chase_share(std::optional<NodeId> node, std::span<const Cpu> chasers,
                  const CacheEstimate& caches) {
  // Chasers that take turns each cache part of the cycle. Twice their total cache is enough, since
  // sampling ends before one lap does, so no line is loaded twice.
  Bytes cached = caches.within_reach_of(chasers) / 2;
  for (const Cpu& cpu : chasers) cached = std::max(cached, caches.within_reach_of({&cpu, 1}));
  Share share = memory_share(node, cached);
  // Round up, so that `cycle_bytes` can't round the size below `cache_multiple` times the caches.
  share.array_bytes = round_up(share.array_bytes, std::bit_floor(share.array_bytes) / 8);
  return share;
}

std::size_t chasing_worker(const Scope& scope) {
  const std::span<const Cpu> cpus = scope.cpus();
  const auto found = std::ranges::find_if(cpus, [&](const Cpu& cpu) {
    return cpu.node && remote_workers(scope.machine, std::span(&cpu, 1)) == 0;
  });
  return found == cpus.end() ? 0 : static_cast<std::size_t>(found - cpus.begin());
}

Layout chase_layout(const Scope& scope, std::size_t worker) {
  const std::span<const Cpu> chaser = scope.cpus().subspan(worker, 1);
  Layout layout = fitted({.arrays = 1,
                          .shares = {chase_share(chaser.front().node, chaser, scope.caches)},
                          .caches = scope.caches},
                         scope.machine, scope.request.size, least_chase_bytes);
  layout.shares.front().array_bytes = cycle_bytes(layout.shares.front().array_bytes);
  return layout;
}

std::vector<Cycle> packed_cycles(std::span<const std::pair<Bytes, Order>> wanted) {
  const std::uint64_t room = cycle_bytes(wanted.front().first) / chased_line_bytes;
  std::array<std::uint64_t, words_per_line> used{};  // The lines taken, for each word of a line.
  std::vector<Cycle> cycles;
  for (const auto& [bytes, order] : wanted) {
    const std::uint64_t lines = cycle_bytes(bytes) / chased_line_bytes;
    auto* const word =
        std::ranges::find_if(used, [&](std::uint64_t taken) { return taken + lines <= room; });
    if (word == used.end()) throw std::length_error("the cycles don't fit in one buffer");
    cycles.push_back(
        {lines, order, *word * words_per_line + static_cast<std::uint64_t>(word - used.begin())});
    *word += lines;
  }
  return cycles;
}

void warn_of_small_pages(Reading& reading, const Residency& landed) {
  const std::string warning = "Not all of the chase was on huge pages, so TLB misses add to it.";
  if (landed.huge_page_share.value_or(0) < 0.95 &&
      std::ranges::count(reading.warnings, warning) == 0) {
    reading.warnings.push_back(warning);
  }
}

ChaseBuffer::ChaseBuffer(CpuDevice& device, std::optional<NodeId> node, Pages pages,
                         std::vector<Cycle> cycles, std::size_t owner)
    : stopwatch_(device),
      cycles_(std::move(cycles)),
      buffer_(device.allocate_on(pages, cycles_.front().lines * chased_line_bytes, node)),
      steps_(cycles_.size()) {
  for (const Cycle& cycle : cycles_) {
    stopwatch_.run(*link_kernel(cycle), {owner}, {},
                   [&](Launcher& launcher) { launcher.output(all_words(*buffer_)); });
  }
}

void ChaseBuffer::bind(Launcher& launcher, std::size_t cycle) {
  launcher.output(all_words(*buffer_)).scalar(cycles_[cycle].word_at(steps_[cycle]));
}

Sample ChaseBuffer::settle(std::size_t cycle, const Tally& tally) {
  steps_[cycle] += tally.elements;
  if (tally.checksum != cycles_[cycle].word_at(steps_[cycle])) {
    throw WrongResult("a chase of {} steps through {} ended at the wrong line", tally.elements,
                      format_size(cycles_[cycle].lines * chased_line_bytes));
  }
  return sample_of(std::span(&tally, 1), 1);
}

void ChaseBuffer::warm_up(std::size_t cycle, std::size_t worker, std::uint64_t steps) {
  stopwatch_.run(*warm_up_kernel(cycles_[cycle], steps), {worker}, {}, [&](Launcher& launcher) {
    launcher.output(all_words(*buffer_)).scalar(steps_[cycle]);
  });
}

Sample ChaseBuffer::chase(std::size_t cycle, std::size_t worker, Seconds about) {
  const std::vector<Tally> tallies = stopwatch_.run(
      *chase_kernel(), {worker}, about, [&](Launcher& launcher) { bind(launcher, cycle); });
  return settle(cycle, tallies.front());
}

}  // namespace cubeprobe::probes
