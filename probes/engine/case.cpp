#include "probes/engine/case.hpp"

#include <algorithm>

namespace cubeprobe::probes {

const Figures* Earlier::find(const ResultId& id) const {
  const auto result = std::ranges::find(results, id, &Result::id);
  return result == results.end() ? nullptr : result->figures();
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
