#include "probes/soak/yielding_memory.hpp"

#include <cmath>

#include "lib/base/error.hpp"
#include "lib/machine/activity.hpp"

namespace cubeprobe::probes::soak {

YieldingMemory::YieldingMemory(CpuDevice& device, Layout layout)
    : layout_(std::move(layout)),
      pressure_(layout_.footprint(), read_memory_state()),
      memory_(device, layout_.shares) {}

bool YieldingMemory::fill(Seconds about) {
  if (!memory_.fill(about)) return false;
  if (!pressure_.is_short(read_memory_state())) return true;
  given_up_ = memory_.unfilled();
  return false;
}

Residency YieldingMemory::finish_filling() {
  return memory_.finish_filling();
}

void YieldingMemory::yield_if_needed() {
  if (steady_time() < next_look_) return;
  next_look_ = steady_time() + std::chrono::milliseconds(50);
  const Bytes wanted = pressure_.to_release(read_memory_state(), memory_.passes());
  if (wanted == 0) return;
  given_up_ += memory_.release(wanted);
  if (10 * memory_.footprint() < layout_.footprint()) {
    throw Refused("other programs needed {} of its {} of memory{}", format_size(given_up_),
                  format_size(layout_.footprint()),
                  pressure_.has_swapped() ? ", and it was being swapped out" : "");
  }
}

void YieldingMemory::add_coverage(Result& result) const {
  const Bytes kept = memory_.footprint();
  const Bytes planned = layout_.footprint();
  result.footprint_bytes = kept;
  result.exceeds_cache = kept >= cache_multiple * layout_.caches.total();
  Figures* const figures = result.figures();
  if (figures == nullptr) return;
  // Words that were only written have not been tested.
  if (const double passes = memory_.passes(); passes < 1)
    result.footprint_bytes = static_cast<Bytes>(passes * static_cast<double>(kept));
  if (kept + given_up_ + mib < planned) {
    result.warnings.push_back(fmt::format("There was time to fill only {} of {}; raise --duration.",
                                          format_size(kept + given_up_), format_size(planned)));
  }
  if (given_up_ > 0) {
    result.warnings.push_back(fmt::format(
        "The soak gave up {} of its {}, since {}.", format_size(given_up_), format_size(planned),
        pressure_.has_swapped() ? "it was being swapped out" : "other programs needed memory"));
  }
  if (4 * given_up_ > planned) figures->doubts.add(Doubt::busy);
  if (memory_.passes() < 2) {
    result.warnings.emplace_back(
        "There was no time to check every bit as both 0 and 1; raise --duration.");
  } else {
    result.description.legend =
        fmt::format("Every word of {} was checked and rewritten {:.0f} times or more.",
                    format_size(kept), std::floor(memory_.passes()));
  }
}

}  // namespace cubeprobe::probes::soak
