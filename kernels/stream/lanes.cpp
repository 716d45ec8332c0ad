#include "kernels/stream/lanes.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "kernels/stream/pattern.hpp"
#include "lib/devices/cpu/cpu_kernel.hpp"
#include "lib/topology/activity.hpp"

namespace cubeprobe {
namespace {

// A large piece keeps the prefetchers in stride and makes reading the clock free. Small ones near
// the deadline let the units finish together, so that none waits long for the last.
constexpr std::uint64_t smallest_piece = 32 * kib / sizeof(float);
constexpr std::uint64_t largest_piece = 2 * mib / sizeof(float);

Lane lane_of(const Unit& unit) {
  std::array<std::uint64_t, words_in<Lane>> words{};
  const auto table = unit.input<std::uint64_t>(0);
  std::ranges::copy(table.subspan(unit.index() * words.size(), words.size()), words.begin());
  return std::bit_cast<Lane>(words);
}

void report(const Unit& unit, const Tally& tally) {
  const auto words = std::bit_cast<std::array<std::uint64_t, words_in<Tally>>>(tally);
  std::ranges::copy(words,
                    unit.output<std::uint64_t>(1).subspan(unit.index() * words.size()).begin());
}

template <typename T>
std::span<T> within(std::span<T> array, const Lane& lane) {
  if (lane.begin + lane.length > array.size()) throw LaunchError("a lane leaves its array");
  return array.subspan(lane.begin, lane.length);
}

std::span<float> destination(const Unit& unit, const Lane& lane) {
  return within(unit.output<float>(2 + lane.share), lane);
}

std::uint64_t nanoseconds(Seconds time) {
  return static_cast<std::uint64_t>(time.count() * 1e9);
}

// The first unit out of the barrier sets the start for all, so a late one is charged its delay.
std::uint64_t common_start(const Unit& unit) {
  unit.sync();
  const std::uint64_t now = nanoseconds(steady_time());
  std::uint64_t start = 0;
  const std::atomic_ref agreed(unit.output<std::uint64_t>(0).front());
  return agreed.compare_exchange_strong(start, now) ? now : start;
}

// Half of what the time left would allow at the rate so far.
std::uint64_t next_piece(const Tally& tally, std::uint64_t duration_ns) {
  const double allowed = static_cast<double>(tally.elements) *
                         static_cast<double>(duration_ns - tally.elapsed_ns) /
                         static_cast<double>(tally.elapsed_ns + 1);
  const auto piece = static_cast<std::uint64_t>(std::min<double>(allowed / 2, largest_piece));
  return std::max(round_down(piece, smallest_piece), smallest_piece);
}

// Runs the loop over `count` elements of a lane from `at`, wrapping around at its end.
std::uint64_t run_piece(Loop loop, const Operands& lane, std::uint64_t at, std::uint64_t count) {
  const auto advanced = [&](auto* array) { return array == nullptr ? array : array + at; };
  std::uint64_t checksum = 0;
  for (; count > 0; at = 0) {
    const Operands part{advanced(lane.out), advanced(lane.first), advanced(lane.second),
                        lane.scalar, std::min(count, lane.count - at)};
    checksum += static_cast<std::uint64_t>(std::llrint(loop(part)));
    count -= part.count;
  }
  return checksum;
}

void stream(const Unit& unit, Loop loop, unsigned sources, bool stores) {
  const Lane lane = lane_of(unit);
  const auto source = [&](unsigned index) -> const float* {
    if (index >= sources) return nullptr;
    return within(unit.input<float>(1 + lane.share * sources + index), lane).data();
  };
  const Operands whole{stores ? destination(unit, lane).data() : nullptr, source(0), source(1),
                       unit.scalar<float>(0), lane.length};
  const std::atomic_ref cursor(unit.output<std::uint64_t>(0)[(lane.cursor + 1) * cursor_words]);
  const auto duration_ns = unit.scalar<std::uint64_t>(0);

  Tally tally;
  const std::uint64_t start = common_start(unit);
  const Seconds cpu_start = thread_cpu_time();
  do {
    const std::uint64_t piece =
        std::min(next_piece(tally, duration_ns), lane.quota - tally.elements);
    const std::uint64_t at = cursor.fetch_add(piece, std::memory_order_relaxed) % lane.length;
    tally.checksum += run_piece(loop, whole, at, piece);
    tally.elements += piece;
    tally.elapsed_ns = nanoseconds(steady_time()) - start;
  } while (tally.elapsed_ns < duration_ns && tally.elements < lane.quota);
  tally.cpu_ns = nanoseconds(thread_cpu_time() - cpu_start);
  report(unit, tally);
}

}  // namespace

std::unique_ptr<Kernel> stream_kernel(Loop loop, unsigned sources, bool stores) {
  return std::make_unique<CpuKernel>(
      Placement::together, [=](const Unit& unit) { stream(unit, loop, sources, stores); });
}

std::unique_ptr<Kernel> fill_kernel(Filler fill) {
  return std::make_unique<CpuKernel>(Placement::pinned, [=](const Unit& unit) {
    const Lane lane = lane_of(unit);
    fill(destination(unit, lane), lane.begin);
  });
}

std::unique_ptr<Kernel> poison_kernel() {
  return std::make_unique<CpuKernel>(Placement::pinned, [](const Unit& unit) {
    std::ranges::fill(destination(unit, lane_of(unit)), poison);
  });
}

std::unique_ptr<Kernel> check_kernel(Reference reference) {
  return std::make_unique<CpuKernel>(Placement::pinned, [=](const Unit& unit) {
    const Lane lane = lane_of(unit);
    Tally tally;
    for (const float value : destination(unit, lane)) {
      if (value != expected_value(reference, lane, lane.begin + tally.elements)) ++tally.wrong;
      ++tally.elements;
    }
    report(unit, tally);
  });
}

float expected_value(Reference reference, const Lane& lane, std::uint64_t index) {
  return reference(pattern_value(index), pattern_value(lane.source_stride + index));
}

}  // namespace cubeprobe
