#include "probes/engine/case.hpp"

#include <algorithm>

namespace cubeprobe::probes {

const Figures* Earlier::find(const ResultId& id) const {
  const auto result = std::ranges::find(results, id, &Result::id);
  return result == results.end() ? nullptr : result->figures();
}

void Case::skip(std::string reason, Cause cause) {
  method = Skip{{cause, std::move(reason)}, {extras().begin(), extras().end()}};
}

std::span<const ExtraResult> Case::extras() const {
  if (const auto* const points = std::get_if<FixedPoints>(&method)) return points->extras;
  return skipped() == nullptr ? std::span<const ExtraResult>() : skipped()->extras;
}

WorkerSet Case::chosen_workers() const {
  const auto* const chosen = std::get_if<ChosenWorkers>(&workers);
  return chosen == nullptr ? WorkerSet{} : chosen->set;
}

bool Case::identifies_hardware() const {
  const auto* const chosen = std::get_if<ChosenWorkers>(&workers);
  return chosen != nullptr && chosen->identifies_hardware;
}

}  // namespace cubeprobe::probes
