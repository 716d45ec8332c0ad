// Findings about a node's GPUs.
#include "lib/analysis/health/evidence.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::health {
namespace {

// Transfers are left out, since a node's slots often differ by design.
void check_slow_gpus(Findings& findings, const Report& report) {
  // Chips of one model differ by up to a tenth under a power cap.
  constexpr double least_share = 0.85;
  const Trust trust(report);
  std::map<std::string, std::pair<double, std::string>> worst;
  for (const Result& result : report.results) {
    const DeviceReport* const device = find_device(report, result.id.device);
    const Figures* const figures = trust.figures_of(result);
    const ResultKind kind = result.description.kind;
    const bool is_rate_of_chip = kind == ResultKind::memory_sweep || kind == ResultKind::memory ||
                                 kind == ResultKind::compute;
    if (device == nullptr || !device->gpu || figures == nullptr || !is_rate_of_chip) continue;
    std::vector<double> others;
    for (const Result* const twin : on_twin_devices(report, result)) {
      if (twin != &result && trust.figures_of(*twin) != nullptr)
        others.push_back(twin->figures()->value());
    }
    const double usual = others.empty() ? 0 : stats::quantile(others, 0.5);
    if (figures->value() >= least_share * usual) continue;
    const std::pair found(figures->value() / usual,
                          fmt::format("{} has {} for {}, against {}", card_name(*device),
                                      format_rate(figures->value(), result.unit), result.id.name,
                                      format_rate(usual, result.unit)));
    auto& kept = worst.try_emplace(device->id, found).first->second;
    kept = std::min(kept, found);
  }
  if (worst.empty()) return;
  double share = 1;
  std::vector<std::string> parts;
  for (const auto& [id, found] : worst) {
    share = std::min(share, found.first);
    parts.push_back(found.second);
  }
  findings.push_back(
      {"slow-gpu", Severity::fault,
       fmt::format("{} slower than the others like it.",
                   worst.size() == 1 ? worst.begin()->first + " is" : "More than one GPU is"),
       fmt::format("Measured: {}.", joined(parts, "; ")),
       fmt::format("Up to {} of its speed, and of any job that waits for it.",
                   format_percent(1 - share)),
       "Check its cooling, its power limit and its clocks with nvidia-smi or rocm-smi.",
       Reach::gpus});
}

// A design may have slower links for some pairs. But then they are most of the pairs, or every GPU
// has as many of them.
void check_slow_pairs(Findings& findings, const Report& report) {
  constexpr double least_share = 0.6;
  const auto copies = std::ranges::find_if(report.results, [](const Result& each) {
    return each.description.kind == ResultKind::transfer && each.figures() != nullptr &&
           each.figures()->charts.matrix;
  });
  const Figures* const figures =
      copies == report.results.end() ? nullptr : Trust(report).figures_of(*copies);
  if (figures == nullptr || !figures->charts.matrix) return;
  const Matrix& matrix = *figures->charts.matrix;
  std::vector<std::tuple<double, unsigned, unsigned>> pairs;
  std::map<unsigned, std::size_t> slow_by_gpu;
  const auto model_of = [&](unsigned index) {
    const DeviceReport* const device = find_device(report, fmt::format("cuda:{}", index));
    return device == nullptr ? "" : device->name;
  };
  for (std::size_t from = 0; from < matrix.values.size(); ++from) {
    for (std::size_t to = 0; to < matrix.values[from].size(); ++to) {
      const std::optional<double> rate = matrix.values[from][to];
      const unsigned source = matrix.rows.ids.at(from);
      const unsigned target = matrix.columns.ids.at(to);
      if (!rate || model_of(source) != model_of(target)) continue;
      pairs.emplace_back(*rate, source, target);
      slow_by_gpu[source] = 0;
    }
  }
  if (pairs.empty()) return;
  std::ranges::sort(pairs);
  const double usual = std::get<double>(pairs[pairs.size() / 2]);
  std::vector<std::string> parts;
  for (const auto& [rate, from, to] : pairs) {
    if (rate >= least_share * usual) break;
    ++slow_by_gpu[from];
    ++slow_by_gpu[to];
    parts.push_back(fmt::format("cuda:{} to cuda:{} has {}", from, to, format_rate(rate, "B/s")));
  }
  if (std::ranges::all_of(slow_by_gpu, [&](const auto& each) {
        return each.second == slow_by_gpu.begin()->second;
      }))
    return;
  findings.push_back(
      {"slow-gpu-pair", Severity::warning, "Copies between some GPUs are slower than the rest.",
       fmt::format("Most pairs have {} or more, but {}.", format_rate(usual, "B/s"),
                   some_of(parts, 4)),
       "A job that spans those GPUs waits for its slowest link.",
       "Compare `nvidia-smi topo -m` with the machine's design, and look for a link that is down "
       "with `nvidia-smi nvlink -s`.",
       Reach::gpus});
}

// OpenCL's errors don't tell a broken GPU from a lack of memory.
void check_gpu_failures(Findings& findings, const Report& report) {
  std::vector<Result> failed;
  std::ranges::copy_if(report.results, std::back_inserter(failed), [&](const Result& each) {
    const DeviceReport* const device = find_device(report, each.id.device);
    return each.has_cause(Cause::device_error) && device != nullptr && device->gpu;
  });
  if (failed.empty()) return;
  findings.push_back(
      {"gpu-failure",
       backend_of(failed.front().id.device) == "cuda" ? Severity::fault : Severity::warning,
       "A GPU failed while it was measured.", grouped_failures(failed).front() + ".",
       "Programs may crash on it too.",
       "Look for the driver's messages in the kernel's log, and soak it after a restart.",
       Reach::gpus});
}

}  // namespace

void check_gpus(Findings& findings, const Report& report) {
  for (const FailedBackend& backend : report.backends) {
    if (!backend.driver_problem) continue;
    findings.push_back({"gpu-driver", Severity::warning, "The GPU driver can't be used.",
                        fmt::format("{} says: {}.", backend.name, backend.reason),
                        "The GPUs can't be measured through it, and programs may not reach them.",
                        "See whether nvidia-smi lists the GPUs, and whether this job was given "
                        "them. If not, install a matching driver and restart.",
                        Reach::nothing});
  }
  check_gpu_status(findings, report);
  check_slow_pairs(findings, report);
  check_slow_gpus(findings, report);
  check_gpu_failures(findings, report);
}

}  // namespace cubeprobe::health
