// How a sweep's time is shared between its results, and between searching and measuring.
#pragma once

#include <optional>

#include "lib/measure/measurement.hpp"
#include "lib/report/calibration.hpp"

namespace cubeprobe {

// A CPU quota acts once per period, so a short measurement can miss the throttling altogether.
inline constexpr int quota_periods_to_span = 10;

// The time to allow for a measurement that is to be long enough to cache.
inline constexpr Seconds worth_keeping = least_kept_span * 1.6;

// The part of a search's time that finds the workers for a plain loop.
inline constexpr double plain_loop_share = 0.15;

// The time for one result. Measuring gets the same time whether or not there was a search.
struct Allowance {
  Seconds search{};
  MeasureTime measure;
};

// How much time a case needs on a small machine. A search of streaming loops is brisk, a set of
// fixed points is moderate, and a reduction's many variants or a GPU's launches need patience.
enum class Pace { brisk, moderate, patient };

// `budget` is the result's own share. With none, the time grows with its effort, with the number of
// workers, and under a quota.
Allowance allot(std::optional<Seconds> budget, double effort, std::size_t most_workers,
                std::optional<Seconds> quota_period, Pace pace = Pace::brisk);

// Moves most of the search time to measuring, for a result with only one candidate.
Allowance mostly_measuring(Allowance allowance);

// A search's time, adjusted by what earlier results `left` unused (negative if they overran).
Seconds search_time(const Allowance& allowance, Seconds left);

}  // namespace cubeprobe
