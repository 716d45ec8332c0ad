#include "lib/analysis/gate/matching.hpp"

#include <algorithm>
#include <array>

#include "lib/analysis/gate/hardware.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/cpu_name.hpp"
#include "lib/machine/memory.hpp"

namespace cubeprobe::gate {
namespace {

constexpr std::array workload_keys{"probe",     "access", "workers", "size",      "isa",
                                   "op",        "dtype",  "shape",   "axis",      "routine",
                                   "blueprint", "pin",    "spin",    "scheduler", "duration"};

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

std::optional<std::string> memory_policy_of(const Report& report) {
  const DeviceReport* const cpu = find_device(report, "cpu");
  return cpu == nullptr ? std::nullopt : policy_as_workload(cpu->machine);
}

// Models of one generation share a signature, so the names count too where both are known.
bool same_model(const DeviceReport& one, const DeviceReport& other) {
  const std::string& signature = one.conditions.cpu_signature;
  if (signature != other.conditions.cpu_signature) return false;
  return one.name == other.name ||
         (!signature.empty() && (is_stand_in_name(one.name) || is_stand_in_name(other.name)));
}

}  // namespace

std::string option_text(const EffectiveConfig& config, const std::string& key) {
  if (!config.contains(key)) return "the default";
  const ConfigValue& value = config.at(key);
  if (const auto* const list = std::get_if<std::vector<std::string>>(&value)) {
    // The order in which they were named changes nothing.
    return joined(std::set(list->begin(), list->end()), ",");
  }
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string model_of(const DeviceReport& device) {
  const std::string& signature = device.conditions.cpu_signature;
  return signature.empty() ? device.name : fmt::format("{} ({})", device.name, signature);
}

std::string workload_of(const Report& report) {
  std::vector<std::string> flags;
  for (const char* const key : workload_keys) {
    if (!report.config.contains(key)) continue;
    flags.push_back(fmt::format("--{} {}", key, option_text(report.config, key)));
  }
  if (const auto policy = memory_policy_of(report)) {
    flags.push_back(fmt::format("(memory policy: {})", *policy));
  }
  return joined(flags, " ");
}

std::vector<std::string> machine_mismatches(const Report& baseline, const Report& candidate) {
  std::vector<std::string> found;
  for (const DeviceReport& device : baseline.devices) {
    const DeviceReport* const other = find_device(candidate, device.id);
    if (other == nullptr || same_model(*other, device)) continue;
    found.push_back(fmt::format("The model of {} is {}, and the baseline's is {}", device.id,
                                model_of(*other), model_of(device)));
  }
  if (baseline.method != candidate.method) {
    found.push_back(fmt::format("The method version is {}, and the baseline's is {}",
                                candidate.method, baseline.method));
  }
  return found;
}

std::vector<std::string> mismatches(const Report& baseline, const Report& candidate) {
  std::vector<std::string> found = machine_mismatches(baseline, candidate);
  for (const char* const key : workload_keys) {
    const std::string was = option_text(baseline.config, key);
    const std::string is = option_text(candidate.config, key);
    if (was == is || (key == std::string_view("probe") && only_adds_newer_probes(was, is)))
      continue;
    found.push_back(
        fmt::format("The workload's --{} is {}, and the baseline's is {}", key, is, was));
  }
  if (const auto was = memory_policy_of(baseline), is = memory_policy_of(candidate); was != is) {
    found.push_back(fmt::format("The memory policy is {}, and the baseline's is {}",
                                is.value_or("the default"), was.value_or("the default")));
  }
  return found;
}

Reports matching_reports(std::span<const Report> baseline, const Report& candidate) {
  Reports comparable;
  std::vector<Inventory> sizes;
  for (const Report& report : baseline) {
    if (!mismatches(report, candidate).empty()) continue;
    comparable.push_back(&report);
    sizes.push_back(inventory_of(report));
  }
  const Inventory now = inventory_of(candidate);
  const auto is_own = [&](std::size_t at) { return comparable[at]->host == candidate.host; };
  std::vector<std::size_t> chosen = nearest_in_size(sizes, now);
  // Other hosts of a smaller size are no excuse for one that used to have more.
  std::vector<std::size_t> own;
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (is_own(at)) own.push_back(at);
  }
  if (!own.empty() && std::ranges::none_of(chosen, is_own) &&
      std::ranges::none_of(own,
                           [&](std::size_t at) { return lost_hardware(sizes[at], now).empty(); })) {
    chosen = own;
  }
  Reports nearest;
  for (const std::size_t at : chosen) nearest.push_back(comparable[at]);
  return nearest;
}

const Report* usual_of_model(std::span<const Report> reports, const Report& candidate) {
  std::map<std::string, Reports> by_workload;
  for (const Report& report : reports) {
    if (!machine_mismatches(report, candidate).empty()) continue;
    by_workload[workload_of(report)].push_back(&report);
  }
  const Report* usual = nullptr;
  std::tuple<bool, std::size_t, std::string> best;
  for (const auto& [workload, alike] : by_workload) {
    for (const Report* const report : alike) {
      const std::tuple rank(memory_policy_of(*report) == memory_policy_of(candidate), alike.size(),
                            report->created_at);
      if (rank >= best) std::tie(usual, best) = std::pair(report, rank);
    }
  }
  return usual;
}

ResultVersions latest_versions(const Reports& reports) {
  ResultVersions latest;
  for (const Report* const report : reports) {
    for (const Result& result : report->results)
      latest[result.id] = std::max(latest[result.id], result.version);
  }
  return latest;
}

bool has_versions(const Report& report, const ResultVersions& versions) {
  return std::ranges::all_of(report.results, [&](const Result& result) {
    return !versions.contains(result.id) || versions.at(result.id) == result.version;
  });
}

const Report& typical_report(const Reports& reports) {
  using Configuration = std::tuple<std::string, std::size_t, std::string>;
  const auto configurations = [](const Report& report) {
    std::vector<Configuration> found;
    for (const Result& result : report.results) {
      if (!result.figures || result.figures->busy) continue;
      found.emplace_back(result.id, result.figures->fastest.workers,
                         result.figures->fastest.variant);
    }
    return found;
  };
  std::map<Configuration, std::size_t> votes;
  for (const Report* const report : reports) {
    for (const Configuration& each : configurations(*report)) ++votes[each];
  }
  const ResultVersions latest = latest_versions(reports);
  return *std::ranges::max(reports, {}, [&](const Report* report) {
    const bool current = has_versions(*report, latest);
    std::size_t score = 0;
    for (const Configuration& each : configurations(*report)) score += votes.at(each);
    return std::tuple(current, score, report->created_at);
  });
}

}  // namespace cubeprobe::gate
