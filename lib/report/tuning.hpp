// How a user's program may be started, and what `tune` found of it.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/report/advice.hpp"

namespace cubeprobe {

// Which CPUs a program's threads get, one CPU for each.
enum class CpuLayout {
  spread,    // The placement order.
  packed,    // One cluster and node after another, with one thread on each core.
  siblings,  // Likewise, with all the SMT siblings of each core.
  any,       // All the CPUs, for the kernel to choose from.
};
inline constexpr std::array<std::string_view, 4> cpu_layout_names{"spread", "packed", "siblings",
                                                                  "any"};

// It names no CPU or node, so it holds on a machine's twins too.
struct ProgramSetting {
  std::size_t threads = 0;  // 0 starts the program plainly.
  CpuLayout layout = CpuLayout::spread;
  bool interleaved = false;  // Its memory, over the nodes of its CPUs.
  bool huge_pages = false;

  bool operator==(const ProgramSetting&) const = default;
};

// What the setting means on this machine.
Advice advise(const Machine& machine, const ProgramSetting& setting);
// "24 threads, packed, huge pages", or "started plainly".
std::string setting_text(const ProgramSetting& setting);

// What the cache keeps, by the program's name.
struct TunedProgram {
  ProgramSetting setting;
  double gain = 0;
  std::string tuned_at;
};
using TunedPrograms = std::map<std::string, TunedProgram>;

struct TriedSetting {
  ProgramSetting setting;
  Advice advice;
  std::size_t runs = 0;
  std::optional<double> value;  // Empty if it failed.
  std::string failure;          // Such as "failed with status 1".
};

struct Tuning {
  enum class Outcome {
    gain,         // Fresh runs proved `best` faster than `reference`.
    no_gain,      // They ruled out any gain worth having, or no setting differed from it.
    unproved,     // They were too few or too noisy for either.
    out_of_time,  // The budget ended the search early, and what it had found gave no gain.
  };
  static constexpr std::array<std::string_view, 4> outcome_names{"gain", "no-gain", "unproved",
                                                                 "out-of-time"};

  std::string name;
  std::string unit;
  Outcome outcome = Outcome::no_gain;
  // The plain start or, if the program fails so, the most threads that it works with.
  TriedSetting reference;
  TriedSetting best;  // Without a gain, it is the reference.
  // Fractions of the reference's speed: the gain and its 99% interval, if one was proved.
  double gain = 0;
  double least_gain = 0;
  double most_gain = 0;
  std::size_t pairs = 0;  // Of fresh runs.
  std::vector<TriedSetting> tried;
  std::size_t runs = 0;
  Seconds time{};
  Seconds useful_budget{};  // The least that a whole search and its proof need.

  [[nodiscard]] bool has_answer() const {
    return outcome == Outcome::gain || outcome == Outcome::no_gain;
  }
};

}  // namespace cubeprobe
