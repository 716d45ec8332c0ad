#include "kernels/random/access.hpp"

#include "lib/runtime/pool/index_range.hpp"

namespace cubeprobe {
namespace {

template <bool Updates, Prefetch Hint>
void access_lines(const Unit& unit, const TablePart& part) {
  constexpr std::uint64_t largest_piece = 65536;
  const auto words = unit.output<std::uint64_t>(2 + part.table);
  const LineOrder order(words.size() / words_per_line);
  auto next_line = [=, position = part.first, step = part.step]() mutable {
    const std::uint64_t line = order.line_at(position);
    position += step;
    if (position >= order.lines()) position -= order.lines();
    if constexpr (Hint != Prefetch::off)
      __builtin_prefetch(&words[line * words_per_line], 0, Hint == Prefetch::l1 ? 3 : 2);
    return line;
  };
  // A prefetch leaves the reorder buffer at once, so more can be in flight than plain loads.
  std::array<std::uint64_t, 64> ahead{};
  TimedRun timed(unit);
  if constexpr (Hint != Prefetch::off) std::ranges::generate(ahead, std::ref(next_line));
  do {
    const std::uint64_t piece = timed.next_piece(least_accesses, largest_piece);
    std::uint64_t tags = 0;
    for (std::uint64_t done = 0; done < piece; ++done) {
      const std::uint64_t line = Hint == Prefetch::off
                                     ? next_line()
                                     : std::exchange(ahead[done % ahead.size()], next_line());
      tags += words[line * words_per_line] - line;
      if constexpr (Updates) ++words[line * words_per_line + 1];
    }
    timed.tally.elements += piece;
    timed.tally.checksum += tags;
  } while (timed.goes_on());
  timed.finish();
}

template <bool Updates>
constexpr std::array loops_by_hint{access_lines<Updates, Prefetch::off>,
                                   access_lines<Updates, Prefetch::l1>,
                                   access_lines<Updates, Prefetch::l2>};

}  // namespace

std::unique_ptr<Kernel> tag_kernel(std::vector<TablePart> parts) {
  return std::make_unique<CpuKernel>(Placement::pinned, [parts =
                                                             std::move(parts)](const Unit& unit) {
    const TablePart& part = parts.at(unit.index());
    const auto words = unit.output<std::uint64_t>(2 + part.table);
    const IndexRange own = split_evenly({0, words.size() / words_per_line}, part.step)[part.first];
    for (std::uint64_t line = own.begin; line < own.end; ++line) {
      words[line * words_per_line] = line + line_tag;
      words[line * words_per_line + 1] = 0;
    }
  });
}

std::unique_ptr<Kernel> random_kernel(std::vector<TablePart> parts, bool updates, Prefetch hint) {
  const auto loop =
      (updates ? loops_by_hint<true> : loops_by_hint<false>).at(static_cast<std::size_t>(hint));
  return std::make_unique<CpuKernel>(
      Placement::together,
      [parts = std::move(parts), loop](const Unit& unit) { loop(unit, parts.at(unit.index())); });
}

std::unique_ptr<Kernel> multichase_kernel(const Cycle& cycle, std::uint64_t first,
                                          std::size_t chains, std::uint64_t steps) {
  return std::make_unique<CpuKernel>(Placement::together, [=](const Unit& unit) {
    const auto words = unit.output<std::uint64_t>(2);
    std::array<const std::uint64_t*, most_chains> all{};
    const auto heads = std::span(all).first(chains);
    for (std::size_t chain = 0; chain < chains; ++chain)
      heads[chain] = &words[cycle.word_at(first + chain * steps)];
    TimedRun timed(unit);
    for (std::uint64_t step = 0; step < steps; ++step) {
      for (const std::uint64_t*& head : heads) head = std::bit_cast<const std::uint64_t*>(*head);
    }
    for (const std::uint64_t* const head : heads)
      timed.tally.checksum += static_cast<std::uint64_t>(head - words.data());
    timed.tally.elements = chains * steps;
    timed.goes_on();
    timed.finish();
  });
}

}  // namespace cubeprobe
