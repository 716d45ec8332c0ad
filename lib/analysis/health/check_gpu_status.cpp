// Findings about what NVML says of a node's GPUs.
#include <algorithm>
#include <functional>

#include "lib/analysis/health/evidence.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::health {
namespace {

using GpuEvidence = std::function<std::string(const DeviceReport&, const GpuStatus&)>;

// Adds `finding`, and returns true, if `evidence_of` says anything of some GPU.
bool check_each_gpu(Findings& findings, const Report& report, Finding finding,
                    const GpuEvidence& evidence_of) {
  std::vector<std::string> parts;
  for (const DeviceReport& device : report.devices) {
    const std::string evidence = device.gpu_status ? evidence_of(device, *device.gpu_status) : "";
    if (!evidence.empty()) parts.push_back(card_name(device) + " " + evidence);
  }
  if (parts.empty()) return false;
  finding.evidence = joined(parts, "; ") + ".";
  finding.reach = Reach::gpus;
  findings.push_back(std::move(finding));
  return true;
}

std::string uncorrected_gpu_errors(const DeviceReport& /*gpu*/, const GpuStatus& status) {
  const GpuErrorCount count = status.uncorrected_errors.value_or(GpuErrorCount{});
  return count.total == 0 ? "" : "counts " + counted(count.total, "error");
}

std::string earlier_gpu_errors(const DeviceReport& gpu, const GpuStatus& status) {
  const std::uint64_t count = status.lifetime_uncorrected_errors.value_or(0);
  return count == 0 || !uncorrected_gpu_errors(gpu, status).empty()
             ? ""
             : fmt::format("counts {} in its lifetime", counted(count, "error"));
}

std::string corrected_gpu_errors(const DeviceReport& /*gpu*/, const GpuStatus& status) {
  const GpuErrorCount count = status.corrected_errors.value_or(GpuErrorCount{});
  return count.during == 0 ? ""
                           : fmt::format("had {} during this run", counted(count.during, "error"));
}

std::string lost_gpu(const DeviceReport& /*gpu*/, const GpuStatus& status) {
  return status.lost ? "is counted by NVML, which says that it is lost" : "";
}

std::string failed_repair(const DeviceReport& /*gpu*/, const GpuStatus& status) {
  return status.repair_failed.value_or(false) ? "reports a failed row remap" : "";
}

std::string pending_repair(const DeviceReport& /*gpu*/, const GpuStatus& status) {
  return status.repair_pending.value_or(false) ? "has a row remap or a page retirement pending"
                                               : "";
}

// A healthy GPU reaches its power cap under a heavy load, and may report a bare hardware slowdown
// when its clock changes.
std::string gpu_throttling(const DeviceReport& /*gpu*/, const GpuStatus& status) {
  std::set<std::string> reasons = status.throttle_reasons;
  reasons.erase("power-cap");
  reasons.erase("hardware-slowdown");
  return reasons.empty() ? "" : "reports throttling: " + joined(reasons, " and ");
}

bool is_below(const std::optional<GpuLink>& link, const std::optional<GpuLink>& other) {
  return link && other && (link->generation < other->generation || link->lanes < other->lanes);
}

std::string degraded_gpu_link(const DeviceReport& /*gpu*/, const GpuStatus& status) {
  if (!status.link || !status.possible_link || !is_below(status.link, status.possible_link))
    return "";
  return fmt::format("has x{} of generation {}, and could have x{} of generation {}",
                     status.link->lanes, status.link->generation, status.possible_link->lanes,
                     status.possible_link->generation);
}

// Many machines give all their GPUs fewer lanes by design, so only a difference shows a fault.
void check_gpu_links(Findings& findings, const Report& report) {
  const auto unlike_its_twins = [&](const DeviceReport& gpu, const GpuStatus& status) {
    const bool is_unlike = std::ranges::any_of(report.devices, [&](const DeviceReport& other) {
      return other.name == gpu.name && other.gpu_status &&
             is_below(status.link, other.gpu_status->link);
    });
    return is_unlike ? degraded_gpu_link(gpu, status) : "";
  };
  Finding finding{"degraded-gpu-link",
                  Severity::warning,
                  "Under load, a GPU's PCIe link is below what both ends allow.",
                  "",
                  "Each generation, or halving of the lanes, halves its transfers.",
                  "Reseat the card and its riser, and check how the slot is wired."};
  if (check_each_gpu(findings, report, finding, unlike_its_twins)) return;
  finding.severity = Severity::note;
  finding.advice = advice_for_a_link_by_design;
  check_each_gpu(findings, report, finding, degraded_gpu_link);
}

}  // namespace

void check_gpu_status(Findings& findings, const Report& report) {
  check_each_gpu(
      findings, report,
      {"gpu-lost", Severity::fault, "A GPU has fallen off its bus.", "", "No program can use it.",
       "Restart the machine. If it happens again, check the card's power and seating."},
      lost_gpu);
  check_each_gpu(
      findings, report,
      {"gpu-uncorrected-errors", Severity::fault,
       "A GPU's memory has had errors that ECC could not correct.", "",
       "Programs crash or lose data.", "Reset the GPU, and replace it if they come again."},
      uncorrected_gpu_errors);
  check_each_gpu(findings, report,
                 {"gpu-remap-failed", Severity::fault,
                  "A GPU has bad memory that it could not take out of use.", "",
                  "Programs crash or lose data.", "Replace the GPU."},
                 failed_repair);
  check_each_gpu(findings, report,
                 {"gpu-remap-pending", Severity::warning,
                  "A GPU has found bad memory, and is waiting to take it out of use.", "",
                  "Until then, a program that uses that memory may crash.",
                  "Drain the GPU and reset it, with `nvidia-smi -r` or a restart."},
                 pending_repair);
  check_each_gpu(findings, report,
                 {"gpu-earlier-errors", Severity::warning,
                  "A GPU had uncorrected memory errors before its driver was last loaded.", "",
                  "None, if that memory has been taken out of use and no more fails.",
                  "Soak it, and replace it if they come again."},
                 earlier_gpu_errors);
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
  check_gpu_links(findings, report);
}

}  // namespace cubeprobe::health
