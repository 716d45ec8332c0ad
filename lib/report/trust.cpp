#include "lib/report/trust.hpp"

#include <algorithm>
#include <set>

namespace cubeprobe {

Doubts evident_doubts(const Figures& figures) {
  Doubts doubts;
  if (figures.pages.remote.value_or(0) > most_remote_share) doubts.add(Doubt::wrong_pages);
  if (figures.sampling.count > 0 && figures.sampling.count < fewest_samples)
    doubts.add(Doubt::brief);
  return doubts;
}

void doubt_unfinished_soaks(Report& report) {
  const std::optional<Seconds> asked = unfinished_length(report);
  if (!asked) return;
  std::map<std::string, double> seconds_by_device;
  std::set<bool> turns;  // The CPU has one, and the GPUs share another.
  for (const Result& result : report.results) {
    turns.insert(result.id.is_of_cpu());
    const Figures* const figures = result.figures();
    if (figures == nullptr || !figures->charts.series) continue;
    double& seconds = seconds_by_device[result.id.device];
    for (const Series::Point& point : figures->charts.series->points)
      seconds = std::max(seconds, point.x);
  }
  for (Result& result : report.results) {
    const Seconds lasted(seconds_by_device[result.id.device]);
    if (result.figures() != nullptr && lasted < *asked / turns.size())
      result.figures()->doubts.add(Doubt::cut_short);
  }
}

bool lacks_huge_pages(double share, double usual_share) {
  constexpr double most_lost_share = 0.1;  // The share wavers by a few percent from run to run.
  return usual_share - share > most_lost_share;
}

Trust::Trust(const Report& report) {
  for (const Result& result : report.results) {
    const Figures* const figures = result.figures();
    if (figures == nullptr || result.id.is_users() || result.description.kind == ResultKind::sensor)
      continue;
    const bool busy = figures->doubts.has(Doubt::busy);
    const bool only_memory = figures->load && figures->load->through == Interference::memory;
    for (Counts* const counts : {&by_device_[result.id.device], &of_all_devices_}) {
      ++counts->figures;
      if (busy) ++counts->busy;
      if (busy && !only_memory) ++counts->busy_on_cores;
      if (figures->doubts.has(Doubt::throttled)) ++counts->throttled;
    }
  }
}

Doubts Trust::doubts_of(const Result& result) const {
  if (result.figures() == nullptr) return {};
  const auto device = by_device_.find(result.id.device);
  const Counts& counts = device == by_device_.end() ? of_all_devices_ : device->second;
  const auto lasted = [&](std::size_t affected) { return 4 * affected > counts.figures; };
  Doubts doubts = result.figures()->doubts;
  if (lasted(result.core_bound ? counts.busy_on_cores : counts.busy)) doubts.add(Doubt::busy);
  if (lasted(counts.throttled)) doubts.add(Doubt::throttled);
  return doubts;
}

const Figures* Trust::figures_of(const Result& result) const {
  return doubts_of(result).empty() ? result.figures() : nullptr;
}

Doubts doubts_in(const Report& report) {
  Doubts all;
  for (const Result& result : report.results) {
    if (result.figures() != nullptr && result.description.kind != ResultKind::sensor)
      all.add(result.figures()->doubts);
  }
  return all;
}

}  // namespace cubeprobe
