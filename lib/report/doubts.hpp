// The reasons why a measured figure may not be the hardware's. trust.hpp says what they mean.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace cubeprobe {

enum class Doubt : std::uint8_t {
  busy,         // Other work ran meanwhile.
  throttled,    // A CPU quota stopped the workers.
  wrong_pages,  // Its memory lay on other NUMA nodes, or lacked the huge pages that it usually has.
  brief,        // It has too few samples to tell a disturbed one.
  cut_short,    // It is of a soak that was stopped before its end.
  moved,        // A hypervisor moved the vCPUs too often for one placement to be measured alone.
};
inline constexpr std::array all_doubts{Doubt::busy,  Doubt::throttled, Doubt::wrong_pages,
                                       Doubt::brief, Doubt::cut_short, Doubt::moved};

// As files name them.
inline constexpr std::array<std::string_view, all_doubts.size()> doubt_names{
    "busy", "throttled", "wrong-pages", "brief", "cut-short", "moved"};
static_assert(!doubt_names.back().empty(), "every doubt needs a name");

class Doubts {
 public:
  Doubts() = default;
  Doubts(std::initializer_list<Doubt> doubts) {
    for (const Doubt doubt : doubts) add(doubt);
  }

  void add(Doubt doubt) { bits_ |= bit_of(doubt); }
  void add(Doubts more) { bits_ |= more.bits_; }
  [[nodiscard]] bool has(Doubt doubt) const { return (bits_ & bit_of(doubt)) != 0; }
  [[nodiscard]] bool empty() const { return bits_ == 0; }
  bool operator==(const Doubts&) const = default;

 private:
  static unsigned bit_of(Doubt doubt) { return 1U << static_cast<unsigned>(doubt); }

  unsigned bits_ = 0;
};

}  // namespace cubeprobe
