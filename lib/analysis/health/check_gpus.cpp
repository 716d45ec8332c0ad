// Findings about a node's GPUs.
#include "lib/analysis/health/evidence.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::health {
namespace {

std::string card_name(const DeviceReport& device) {
  const bool placed = device.gpu && !device.gpu->pci_address.empty();
  return placed ? fmt::format("{} at {}", device.id, device.gpu->pci_address) : device.id;
}

// Adds `finding` if `evidence_of` says anything of some GPU's status.
void check_each_gpu(Findings& findings, const Report& report, Finding finding,
                    std::string (*evidence_of)(const GpuStatus&)) {
  std::vector<std::string> parts;
  for (const DeviceReport& device : report.devices) {
    const std::string evidence = device.gpu_status ? evidence_of(*device.gpu_status) : "";
    if (!evidence.empty()) parts.push_back(card_name(device) + " " + evidence);
  }
  if (parts.empty()) return;
  finding.evidence = joined(parts, "; ") + ".";
  finding.reach = Reach::gpus;
  findings.push_back(std::move(finding));
}

std::string uncorrected_gpu_errors(const GpuStatus& status) {
  const GpuErrorCount count = status.uncorrected_errors.value_or(GpuErrorCount{});
  return count.total == 0 ? "" : "counts " + counted(count.total, "error");
}

std::string corrected_gpu_errors(const GpuStatus& status) {
  const GpuErrorCount count = status.corrected_errors.value_or(GpuErrorCount{});
  return count.during == 0 ? ""
                           : fmt::format("had {} during this run", counted(count.during, "error"));
}

// A healthy GPU reaches its power cap under a heavy load, and may report a bare hardware slowdown
// when its clock changes.
std::string gpu_throttling(const GpuStatus& status) {
  std::set<std::string> reasons = status.throttle_reasons;
  reasons.erase("power-cap");
  reasons.erase("hardware-slowdown");
  return reasons.empty() ? "" : "reports throttling: " + joined(reasons, " and ");
}

std::string degraded_gpu_link(const GpuStatus& status) {
  if (!status.link || !status.possible_link) return "";
  const auto [generation, lanes] = *status.link;
  const GpuLink most = *status.possible_link;
  if (generation >= most.generation && lanes >= most.lanes) return "";
  return fmt::format("has x{} of generation {}, and could have x{} of generation {}", lanes,
                     generation, most.lanes, most.generation);
}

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
  check_each_gpu(
      findings, report,
      {"gpu-uncorrected-errors", Severity::fault,
       "A GPU's memory has had errors that ECC could not correct.", "",
       "Programs crash or lose data.", "Reset the GPU, and replace it if they come again."},
      uncorrected_gpu_errors);
  check_each_gpu(
      findings, report,
      {"gpu-corrected-errors", Severity::warning, "ECC corrected errors in a GPU's memory.", "",
       "A few are harmless. Many often come before a failure.",
       "Soak it, and replace it if the count keeps rising."},
      corrected_gpu_errors);
  check_each_gpu(findings, report,
                 {"gpu-throttling", Severity::warning,
                  "A GPU lowered its clock for heat or for its power supply.", "",
                  "Its clock can fall by half or more.",
                  "Check the fans, the inlet's temperature and the power cables."},
                 gpu_throttling);
  check_each_gpu(findings, report,
                 {"degraded-gpu-link", Severity::warning,
                  "Under load, a GPU's PCIe link is below what both ends allow.", "",
                  "Each generation, or halving of the lanes, halves its transfers.",
                  "Reseat the card and its riser, and check how the slot is wired."},
                 degraded_gpu_link);
  check_slow_gpus(findings, report);
  check_gpu_failures(findings, report);
}

}  // namespace cubeprobe::health
