// The one rule for what a doubt means: a doubted figure never accuses the hardware, and never
// proves it healthy. It is shown, and nothing is concluded from it. The gate, the fleet, history,
// findings, the cache and a soak all learn a figure's doubts here.
#pragma once

#include <map>
#include <string>

#include "lib/report/report.hpp"

namespace cubeprobe {

// Beyond these, a figure has Doubt::wrong_pages or Doubt::brief.
inline constexpr double most_remote_share = 0.05;
inline constexpr std::size_t fewest_samples = 3;

// The doubts that a figure's own pages and samples show.
Doubts evident_doubts(const Figures& figures);

// Gives Doubt::cut_short to the figures of each device whose soak ended early.
void doubt_unfinished_soaks(Report& report);

// Whether a run had clearly fewer huge pages than the runs that it is set against. Small pages are
// no doubt in themselves, since some machines never grant any others. So this is the one doubt that
// a report alone can't show, and the table of observations adds it.
bool lacks_huge_pages(double share, double usual_share);

// The doubts about a report's results.
//
// A figure has those of its own measurement. Brief load touches one figure. But if over a quarter
// of a device's figures were busy or throttled, the load lasted and may have slowed the rest
// unseen, so they share that doubt. So does the user's benchmark, whose own threads can't be told
// from other work.
class Trust {
 public:
  explicit Trust(const Report& report);

  // Empty for a result that was not measured.
  [[nodiscard]] Doubts doubts_of(const Result& result) const;
  // Null unless the result was measured and has no doubt.
  [[nodiscard]] const Figures* figures_of(const Result& result) const;

 private:
  struct Counts {
    std::size_t figures = 0;
    std::size_t busy = 0;
    std::size_t busy_on_cores = 0;  // In a way that would slow a core-bound result too.
    std::size_t throttled = 0;
  };

  std::map<std::string, Counts> by_device_;
  Counts of_all_devices_;
};

// The doubts about any of a report's figures, sensors apart.
Doubts doubts_in(const Report& report);

}  // namespace cubeprobe
