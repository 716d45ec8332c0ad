#include "lib/analysis/observations/matching.hpp"

#include <algorithm>
#include <set>

#include "lib/base/text.hpp"
#include "lib/machine/cpu_name.hpp"

namespace cubeprobe {
namespace {

// `--probe all` gains probes with each release. A baseline that ran all the probes of its own
// release still judges those, and the newer ones are reported as not judged.
bool only_adds_newer_probes(const std::string& was, const std::string& is) {
  const auto before = split(was, ',');
  const auto first_release = split(
      "bandwidth,compute,core-to-core,curve,latency,launch,loaded-latency,numa,reduce,tiled,"
      "transfer",
      ',');
  return std::ranges::includes(before, first_release) &&
         std::ranges::includes(split(is, ','), before);
}

// Models of one generation share a signature, so the names count too where both are known.
bool same_model(const DeviceHardware& one, const DeviceHardware& other) {
  if (one.signature != other.signature) return false;
  return one.name == other.name ||
         (!one.signature.empty() && (is_stand_in_name(one.name) || is_stand_in_name(other.name)));
}

std::optional<std::string> option_of(const Run& run, const std::string& key) {
  return run.workload.contains(key) ? std::optional(run.workload.at(key)) : std::nullopt;
}

}  // namespace

std::vector<Mismatch> mismatches(const Run& baseline, const Run& candidate) {
  using enum Mismatch::In;
  std::vector<Mismatch> found;
  for (const DeviceHardware& device : baseline.hardware) {
    const auto other = std::ranges::find(candidate.hardware, device.id, &DeviceHardware::id);
    if (other != candidate.hardware.end() && !same_model(*other, device))
      found.push_back({model, device.id, device.model(), other->model()});
  }
  if (baseline.method != candidate.method) {
    found.push_back(
        {method, "", std::to_string(baseline.method), std::to_string(candidate.method)});
  }
  NamedValues of_either = baseline.workload;
  of_either.insert(candidate.workload.begin(), candidate.workload.end());
  for (const auto& [key, value] : of_either) {
    const auto was = option_of(baseline, key);
    const auto is = option_of(candidate, key);
    if (was == is || (key == "probe" && was && is && only_adds_newer_probes(*was, *is))) continue;
    found.push_back({option, key, was, is});
  }
  if (baseline.memory_policy != candidate.memory_policy)
    found.push_back({memory_policy, "", baseline.memory_policy, candidate.memory_policy});
  return found;
}

bool is_same_model(const Run& baseline, const Run& candidate) {
  return std::ranges::none_of(mismatches(baseline, candidate), &Mismatch::is_of_machine);
}

RunKind kind_of(const Run& run, const std::string& group_label) {
  RunKind kind{.method = run.method};
  std::set<std::string> gpus;
  for (const DeviceHardware& device : run.hardware) {
    if (device.id == "cpu") {
      kind.cpu = device.model();
    } else {
      gpus.insert(device.model());
    }
  }
  kind.gpus = joined(gpus);
  std::vector<std::string> flags;
  for (const auto& [key, value] : run.workload) flags.push_back(fmt::format("--{} {}", key, value));
  if (run.memory_policy) flags.push_back(fmt::format("(memory policy: {})", *run.memory_policy));
  kind.workload = joined(flags, " ");
  if (const auto label = run.labels.find(group_label); label != run.labels.end())
    kind.label = label->first + "=" + label->second;
  return kind;
}

Runs comparable_runs(const Runs& runs, const Run& candidate) {
  Runs found;
  std::ranges::copy_if(runs, std::back_inserter(found),
                       [&](const Run* run) { return mismatches(*run, candidate).empty(); });
  return found;
}

Runs nearest_in_size(const Runs& runs, const Run& candidate) {
  Runs same;
  Runs smaller;
  Runs larger;
  for (const Run* const run : runs) {
    if (!shortfalls(run->hardware, candidate.hardware).empty()) {
      larger.push_back(run);
    } else {
      (shortfalls(candidate.hardware, run->hardware).empty() ? same : smaller).push_back(run);
    }
  }
  const std::size_t not_larger = same.size() + smaller.size();
  if (not_larger < 3 && 2 * not_larger <= larger.size()) return larger;
  return same.empty() ? smaller : same;
}

}  // namespace cubeprobe
