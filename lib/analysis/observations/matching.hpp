// Which runs can be compared: those of the same model, method and workload, and of the nearest
// size.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/analysis/observations/run.hpp"

namespace cubeprobe {

// A difference that makes two runs incomparable. A value is empty if it was left at its default.
struct Mismatch {
  enum class In { model, method, option, memory_policy };

  In in = In::model;
  std::string name;  // The device's id, or the option's name.
  std::optional<std::string> baseline;
  std::optional<std::string> candidate;

  [[nodiscard]] bool is_of_machine() const { return in <= In::method; }
};

// Only the devices that both have are compared.
std::vector<Mismatch> mismatches(const Run& baseline, const Run& candidate);
// Whether any mismatch is only in the workload.
bool is_same_model(const Run& baseline, const Run& candidate);

// A key to group runs by. Runs of one kind have no mismatch.
struct RunKind {
  std::string cpu;
  int method = 0;
  std::string workload;  // As flags, with the memory policy.
  std::string label;     // KEY=VALUE of the label to group by, if the run has it.
  std::string gpus;      // Last, so that kinds which differ only in their GPUs sort together.
  auto operator<=>(const RunKind&) const = default;
};

RunKind kind_of(const Run& run, const std::string& group_label = "");

// The runs that have no mismatch with the candidate.
Runs comparable_runs(const Runs& runs, const Run& candidate);

// A baseline may mix sizes of one model. Returns the runs with the candidate's hardware; failing
// that, those with less; failing that, those with more. One or two runs among many larger ones are
// taken for a broken machine, and match nothing.
Runs nearest_in_size(const Runs& runs, const Run& candidate);

}  // namespace cubeprobe
