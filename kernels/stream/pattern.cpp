#include "kernels/stream/pattern.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace cubeprobe {
namespace {

// A value is the base plus two sawtooths: one steps with each element, the other with each run.
// Their periods are prime, so no power-of-two mistake in an address finds the same data.
constexpr std::uint64_t base = 512;
constexpr std::uint64_t fast_period = 251;
constexpr std::uint64_t slow_period = 241;
constexpr std::uint64_t run_length = 256;

// 0 + 1 + 2 + ..., each modulo `period`, over `count` terms.
constexpr std::uint64_t sawtooth_sum(std::uint64_t count, std::uint64_t period) {
  const std::uint64_t rest = count % period;
  return count / period * (period * (period - 1) / 2) + (rest * rest - rest) / 2;
}

std::uint64_t excess_before(std::uint64_t end) {
  const std::uint64_t runs = end / run_length;
  return sawtooth_sum(end, fast_period) + sawtooth_sum(runs, slow_period) * run_length +
         runs % slow_period * (end % run_length);
}

// The sum of what the values have above the base.
std::uint64_t excess(std::uint64_t first, std::uint64_t count) {
  return excess_before(first + count) - excess_before(first);
}

// The weights repeat with the fast sawtooth.
constexpr std::int64_t weight(std::uint64_t index) {
  return index % fast_period % 3 == 0 ? -1 : 1;
}

std::int64_t plain_dot(std::uint64_t first, std::uint64_t end) {
  std::int64_t sum = 0;
  for (; first < end; ++first)
    sum += weight(first) * static_cast<std::int64_t>(pattern_value(first));
  return sum;
}

// The dot product before each run of the whole pattern's period, and after the last.
std::vector<std::int64_t> dots_before_runs() {
  // A run's product depends on its phase, and linearly on its slow sawtooth.
  std::array<std::int64_t, fast_period> weights{};
  std::array<std::int64_t, fast_period> fast_dots{};
  for (std::uint64_t phase = 0; phase < fast_period; ++phase) {
    for (std::uint64_t at = phase; at < phase + run_length; ++at) {
      weights[phase] += weight(at);
      fast_dots[phase] += weight(at) * static_cast<std::int64_t>(base + at % fast_period);
    }
  }
  std::vector<std::int64_t> dots{0};
  for (std::uint64_t run = 0; run < fast_period * slow_period; ++run) {
    const std::uint64_t phase = run * run_length % fast_period;
    dots.push_back(dots.back() + fast_dots[phase] +
                   weights[phase] * static_cast<std::int64_t>(run % slow_period));
  }
  return dots;
}

std::int64_t dot_before(std::uint64_t end) {
  static const std::vector<std::int64_t> dots = dots_before_runs();
  const std::uint64_t runs = end / run_length;
  const std::uint64_t period = dots.size() - 1;
  return static_cast<std::int64_t>(runs / period) * dots.back() + dots[runs % period] +
         plain_dot(runs * run_length, end);
}

}  // namespace

float pattern_value(std::uint64_t index) {
  return static_cast<float>(base + index % fast_period + index / run_length % slow_period);
}

void fill_pattern(std::span<float> data, std::uint64_t first) {
  static constexpr auto fast = [] {
    std::array<float, fast_period + run_length> table{};
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = static_cast<float>(i % fast_period);
    return table;
  }();
  while (!data.empty()) {
    const std::size_t count = std::min(data.size(), run_length - first % run_length);
    const auto slow = static_cast<float>(base + first / run_length % slow_period);
    const std::size_t phase = first % fast_period;
    for (std::size_t i = 0; i < count; ++i) data[i] = slow + fast[phase + i];
    data = data.subspan(count);
    first += count;
  }
}

std::uint64_t pattern_sum(std::uint64_t first, std::uint64_t count) {
  return base * count + excess(first, count);
}

// All values share one exponent, so their bit patterns rise in equal steps.
std::uint32_t pattern_bits_sum(std::uint64_t first, std::uint64_t count) {
  constexpr std::uint64_t base_bits = std::bit_cast<std::uint32_t>(float{base});
  constexpr std::uint64_t step = std::bit_cast<std::uint32_t>(float{base + 1}) - base_bits;
  return static_cast<std::uint32_t>(base_bits * count + step * excess(first, count));
}

float weight_value(std::uint64_t index) {
  return static_cast<float>(weight(index));
}

void fill_weights(std::span<float> data, std::uint64_t first) {
  for (std::size_t at = 0; at < data.size(); ++at) {
    data[at] = at < fast_period ? weight_value(first + at) : data[at - fast_period];
  }
}

std::int64_t pattern_dot(std::uint64_t first, std::uint64_t count) {
  return dot_before(first + count) - dot_before(first);
}

}  // namespace cubeprobe
