// Turns an access's loop variants into candidates: assigns segments, warms up, and samples.
#pragma once

#include <memory>

#include "probes/support/cpu/cpu_context.hpp"
#include "probes/support/cpu/segment_plan.hpp"

namespace cubeprobe::probes {

// Which workers go through which part of the arrays.
struct Route {
  enum class Walk {
    whole,  // Cycles through the whole of the arrays on the worker's node.
    hot,    // Each worker repeats one part, which stays in cache.
    cold,   // Each worker streams one part once, and then moves to the next.
  };

  WorkerSet worker_set;
  Walk walk = Walk::whole;
  Bytes part_bytes = 0;  // Per worker and array. Whole lines, at most `largest_part`.
};

// The most bytes of each array that every one of these workers can have to itself.
Bytes largest_part(const Layout& layout, std::span<const Cpu> cpus);

class StreamFixture : public std::enable_shared_from_this<StreamFixture> {
 public:
  StreamFixture(CpuContext& context, const Layout& layout, Access access);

  Candidate candidate(const Route& route, const LoopVariant& variant);
  Candidate candidate(std::size_t workers, const LoopVariant& variant) {
    return candidate(Route{first_workers(workers)}, variant);
  }
  [[nodiscard]] Residency residency() const { return streamer_->residency(); }

 private:
  struct Setup {
    LoopVariant loop;
    Route route;
    std::vector<Segment> segments;
    Bytes cache_bytes = 0;
    std::uint64_t reach = 0;                 // Elements that one unit covered in the last sample.
    std::vector<std::size_t> speed_classes;  // Each worker's class. Set only for a plain loop.
  };
  // What a launch leaves in the caches. Between two launches with equal states, nothing needs to be
  // flushed or fetched.
  struct CacheState {
    Stores stores{};
    WorkerSet worker_set;
    Route::Walk walk{};
    Bytes part_bytes = 0;
    bool used_once = false;  // The loop's prefetches asked the outer caches not to keep lines.
    bool operator==(const CacheState&) const = default;
  };

  Sample sample(Setup& setup, Seconds about);
  void verify(const Setup& setup);
  void warm_up(Setup& setup);
  // The segments, with quotas that replace all cached data when this many arrays are cached.
  static std::vector<Segment> through_caches(const Setup& setup, unsigned arrays_cached);
  [[nodiscard]] std::vector<Segment> segments_of(const Route& route) const;

  std::span<const Cpu> cpus_;
  Access access_;
  bool exceeds_cache_;
  CacheEstimate caches_;
  std::vector<Arrays> arrays_;
  SegmentPlan segment_plan_;
  std::unique_ptr<Streamer> streamer_;
  std::shared_ptr<const Setup> last_sampled_;
  std::optional<CacheState> cache_state_;
  bool last_was_wide_ = false;  // The last loop used 512-bit vectors.
  std::uint64_t warm_ups_ = 0;  // Each warm-up moves a small hot part to a new address.
};

inline constexpr const char* loop_legend =
    "Variants: nt = non-temporal stores, 4s = 4 streams per worker, pf = prefetch.";

// The `effort` multiplier of a case that often flushes these workers' caches. It exceeds 1 only
// where few cores have a large cache.
double effort_of_flushing(const Scope& scope, std::size_t workers,
                          Bytes usual_bytes_for_each = 48 * mib);

// Searches for the best workers and loop for an access in memory.
Case streaming_case(const Access& access, const Scope& scope);

}  // namespace cubeprobe::probes
