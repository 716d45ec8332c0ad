// Whether one of two programs is slower, from pairs of runs that were made one right after the
// other. Every figure here is the logarithm of a time, or a difference of such.
#pragma once

#include <span>

namespace cubeprobe::stats {

// Fewer pairs decide nothing.
inline constexpr std::size_t fewest_pairs = 4;

struct Pair {
  double reference = 0;
  double candidate = 0;
};

struct PairedQuestion {
  double threshold = 0;  // The candidate counts as slower only by more than this.
  double rule_out = 0;   // It counts as not slower once a loss of this size is ruled out.
};

struct PairedShift {
  enum class Answer { open, slower, not_slower };

  Answer answer = Answer::open;
  std::size_t pairs = 0;
  double reference = 0;  // Its usual time.
  double shift = 0;      // How much longer the candidate takes.
  double margin =
      0;  // Half the width of an interval that holds the true shift over 99% of the time.
  double deviation = 0;  // The standard deviation of one run.
};

// It may be asked after every pair, until the answer is not `open` or the pair `is_last`. Over all
// those tests, equal programs are called slower less than once in a hundred times. It needs a pair.
PairedShift judge_pairs(std::span<const Pair> pairs, PairedQuestion question, bool is_last);

}  // namespace cubeprobe::stats
