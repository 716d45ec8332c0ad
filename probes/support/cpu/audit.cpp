#include "probes/support/cpu/audit.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/format.h>

namespace cubeprobe::probes {
namespace {

constexpr std::uint32_t signalling_nan = 0x7fa00000;
constexpr std::uint32_t quiet_nan_bits = 0x7fc00000;

// Adds the ranges of `count` elements from cursor `position`. They must lie within one lap.
void add_stretch(std::vector<Range>& ranges, const Segment& segment, std::uint64_t position,
                 std::uint64_t count) {
  const std::uint64_t window = segment.window_length();
  const std::uint64_t head = std::min(count, window - position % window);
  const std::uint64_t whole = round_down(count - head, window);
  const std::uint64_t tail_at = position + head + whole;
  ranges.push_back({segment.begin + segment.place(position), head});
  if (whole > 0) ranges.push_back({segment.begin + segment.place(tail_at - window), whole});
  ranges.push_back({segment.begin + segment.place(tail_at), count - head - whole});
}

void add_ranges(std::vector<Range>& ranges, const Segment& segment, std::uint64_t position,
                std::uint64_t count) {
  const std::uint64_t head = std::min(count, segment.length - position % segment.length);
  add_stretch(ranges, segment, position, head);
  ranges.push_back({segment.begin, segment.length, (count - head) / segment.length});
  add_stretch(ranges, segment, 0, (count - head) % segment.length);
}

}  // namespace

Audit::Audit(const Arena& arena, const Access& access, std::span<const Arrays> arrays,
             std::span<const Segment> segments, std::uint64_t reach, std::minstd_rand& random)
    : arena_(arena), access_(access), arrays_(arrays) {
  const std::vector<std::uint64_t> cursors = arena.cursors();
  for (const Segment& segment : segments) {
    if (by_cursor_.contains(segment.cursor)) continue;
    const Watched watched{segment, cursors[segment.cursor], random() % (reach + 1)};
    by_cursor_[segment.cursor] = watched;
    if (access.stores()) {
      const auto bits = access.in_place ? signalling_nan : std::bit_cast<std::uint32_t>(poison);
      arena.buffer(segment.share).upload<std::uint32_t>(hidden_offset(watched), std::array{bits});
    }
  }
}

std::uint64_t Audit::hidden_index(const Watched& watched) {
  return watched.segment.begin + watched.segment.place(watched.start + watched.hidden);
}

std::uint64_t Audit::hidden_offset(const Watched& watched) const {
  return arrays_[watched.segment.share].destination.value_or(0) + hidden_index(watched);
}

std::optional<std::string> Audit::fault(std::span<const Tally> tallies) const {
  const std::vector<std::uint64_t> cursors = arena_.cursors();
  std::vector<Range> ranges;
  std::uint64_t claimed = 0;
  for (const auto& [cursor, watched] : by_cursor_) {
    const std::uint64_t count = cursors[cursor] - watched.start;
    claimed += count;
    add_ranges(ranges, watched.segment, watched.start, count);
    if (!access_.stores() || count <= watched.hidden) continue;
    std::array<float, 1> found{};
    arena_.buffer(watched.segment.share).download<float>(hidden_offset(watched), found);
    if (access_.in_place) {
      if ((std::bit_cast<std::uint32_t>(found[0]) & quiet_nan_bits) == quiet_nan_bits) continue;
      return "left an element as it was";
    }
    const float expected =
        expected_value(access_.reference, watched.segment, hidden_index(watched));
    if (found[0] != expected) return fmt::format("left {} where {} belongs", found[0], expected);
  }

  Tally total;
  for (const Tally& tally : tallies) {
    total.elements += tally.elements;
    total.checksum += tally.checksum;
  }
  if (total.elements != claimed) {
    return fmt::format("counted {} elements but covered {}", total.elements, claimed);
  }
  if (!access_.stores() && !access_.adds_up(total.checksum, ranges)) {
    return fmt::format("gave a wrong sum of {} elements", claimed);
  }
  return std::nullopt;
}

}  // namespace cubeprobe::probes
