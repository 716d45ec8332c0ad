// Each host's newest report, and the verdict, as metrics.
#include <algorithm>

#include "lib/analysis/observations/run.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/views/metrics.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe::views {
namespace {

constexpr std::string_view clock_help = "The cores' mean clock under load.";

MetricLabels labels_of(const std::string& host, const ResultId& id) {
  return {{"host", host},
          {"id", id.text()},
          {"device", id.device},
          {"probe", id.probe},
          {"case", id.name}};
}

void add_value(Metrics& metrics, MetricLabels labels, const std::string& unit, double value) {
  if (unit == "B/s") {
    metrics.add("bandwidth_bytes_per_second", "The sustained bandwidth.", labels, value);
  } else if (unit == "s") {
    metrics.add("latency_seconds", "The mean time of one operation.", labels, value);
  } else if (unit == "Hz") {
    metrics.add("clock_hertz", clock_help, labels, value);
  } else if (unit == "°C") {
    metrics.add("temperature_celsius", "The mean temperature of the hottest package.", labels,
                value);
  } else {
    labels["unit"] = unit;
    metrics.add("operations_per_second", "The sustained rate, in the unit label's unit.", labels,
                value);
  }
}

// Only the characters that a label's name may have.
std::string label_name(const std::string& text) {
  std::string name = lower_case(text);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

MetricLabels settings_labels(const Report& report) {
  MetricLabels labels{{"host", report.host}};
  for (const auto& [what, value] : settings_of(report)) labels[label_name(what)] = value;
  return labels;
}

// The user's labels get a prefix.
MetricLabels run_labels(const Report& report) {
  MetricLabels labels{{"host", report.host},
                      {"version", report.version},
                      {"method_version", std::to_string(report.method)}};
  for (const auto& [key, value] : report.labels) {
    std::string name = "label_" + label_name(key);
    while (labels.contains(name)) name += '_';
    labels[name] = value;
  }
  return labels;
}

void add_load(Metrics& metrics, const MetricLabels& labels, const Load& load) {
  metrics.add("other_work_cpus", "CPUs' worth of other processes during the measurement.", labels,
              load.other_cpus);
  metrics.add("other_work_on_worker_cores_cpus", "CPUs' worth of other work on the workers' cores.",
              labels, load.on_worker_cores);
  metrics.add("stolen_ratio", "The share of the workers' CPUs that a hypervisor took.", labels,
              load.stolen_share);
  metrics.add("preempted_ratio", "The share of the time that the workers were off their CPUs.",
              labels, load.preempted_share);
  metrics.add_state("result_busy_through", "1 for the way other work disturbed the result.", labels,
                    "through", interference_names, load.through ? name_of(*load.through) : "");
}

void add_findings(Metrics& metrics, const Report& report) {
  const auto [findings, sentence, conclusive] = health_of(report);
  metrics.add("findings_conclusive", "0 if a doubted or missing figure could hide a fault.",
              {{"host", report.host}}, conclusive ? 1 : 0);
  for (const Severity severity : {Severity::note, Severity::warning, Severity::fault}) {
    metrics.add("findings", "How many findings have this severity.",
                {{"host", report.host}, {"severity", std::string(name_of(severity))}},
                static_cast<double>(std::ranges::count(findings, severity, &Finding::severity)));
  }
  for (const Finding& finding : findings) {
    metrics.add("finding", "1 for each finding.",
                {{"host", report.host},
                 {"finding", finding.id},
                 {"severity", std::string(name_of(finding.severity))}},
                1);
  }
}

void add_doubts(Metrics& metrics, MetricLabels labels, Doubts doubts) {
  metrics.add("result_busy", "1 if other work disturbed the measurement.", labels,
              doubts.has(Doubt::busy) ? 1 : 0);
  for (const Doubt doubt : all_doubts) {
    labels["doubt"] = doubt_names.at(static_cast<std::size_t>(doubt));
    metrics.add("result_doubt", "1 for each reason why the figure may not be the hardware's.",
                labels, doubts.has(doubt) ? 1 : 0);
  }
}

void add_context(Metrics& metrics, const MetricLabels& labels, const Figures& figures) {
  const double value = figures.value();
  if (const auto bus = figures.bus_rate)
    metrics.add("bus_share_ratio", "The rate over that of the memory's bus.", labels, value / *bus);
  if (const auto& cores = figures.cores) {
    metrics.add("clock_hertz", clock_help, labels, cores->clock_hz);
    metrics.add("operations_per_cycle", "The operations of one core in one cycle.", labels,
                cores->per_cycle(value));
  }
}

void add_run(Metrics& metrics, const Report& report) {
  const MetricLabels host{{"host", report.host}};
  metrics.add("run_info", "The program's version, and the run's labels.", run_labels(report), 1);
  metrics.add("settings_info", "The kernel, firmware and settings of the run.",
              settings_labels(report), 1);
  metrics.add("run_timestamp_seconds", "When the run ended.", host,
              static_cast<double>(parse_timestamp(report.created_at)));
  metrics.add("run_duration_seconds", "How long the run took.", host, report.duration().count());
  add_findings(metrics, report);
  for (const DeviceReport& device : report.devices) {
    MetricLabels labels{{"host", report.host}, {"device", device.id}};
    const Topology& topology = device.machine.topology;
    if (!topology.cpus.empty()) {
      metrics.add("usable_cpus", "The CPUs that the run could use.", labels,
                  static_cast<double>(topology.cpus.size()));
    }
    if (device.memory() != 0) {
      metrics.add("memory_bytes", "The device's memory.", labels,
                  static_cast<double>(device.memory()));
    }
    labels.insert({{"model", device.name}, {"fingerprint", device.fingerprint}});
    if (device.gpu)
      labels.insert({{"pci_address", device.gpu->pci_address}, {"uuid", device.gpu->uuid}});
    metrics.add("device_info", "The device's model and fingerprint, and which card a GPU is.",
                labels, 1);
  }
  const Trust trust(report);
  for (const Result& result : report.results) {
    const MetricLabels labels = labels_of(report.host, result.id);
    metrics.add_state("result_status", "1 for the result's status.", labels, "status", status_names,
                      name_of(result.status()));
    metrics.add("result_version", "Rises when the result's meaning changes.", labels,
                result.version);
    if (result.figures() == nullptr) continue;
    const Figures& figures = *result.figures();
    add_value(metrics, labels, result.unit, figures.value());
    add_context(metrics, labels, figures);
    add_doubts(metrics, labels, trust.doubts_of(result));
    if (figures.load) add_load(metrics, labels, *figures.load);
    if (const Point* const plain = figures.plain_loop();
        plain != nullptr && result.description.kind == ResultKind::memory_sweep) {
      metrics.add("plain_loop_workers", "The workers that an ordinary program should use.", labels,
                  static_cast<double>(plain->workers));
    }
    metrics.add("workers", "The workers of the fastest configuration.", labels,
                static_cast<double>(figures.fastest.workers));
    metrics.add("saturating_workers", "The fewest workers within 5% of the best rate.", labels,
                static_cast<double>(figures.saturating().workers));
  }
}

void add_verdict(Metrics& metrics, const words::Comparison& comparison) {
  const MetricLabels host{{"host", comparison.host}};
  metrics.add_state("check_verdict", "1 for the verdict of the check.", host, "verdict",
                    gate::verdict_names, name_of(comparison.verdict()));
  metrics.add("check_timestamp_seconds", "When the judged run or hardware was observed.", host,
              static_cast<double>(parse_timestamp(comparison.created_at)));
  metrics.add("check_error", "1 if the check could not run.", host,
              comparison.error.empty() ? 0 : 1);
  const auto& culprit = comparison.culprit;
  metrics.add_state("check_cause", "1 for why the user's own benchmark got slower.", host, "cause",
                    gate::culprit_names,
                    culprit ? gate::culprit_names.at(static_cast<std::size_t>(*culprit)) : "");
  metrics.add("check_lost_hardware", "1 if the baseline had hardware that is gone.", host,
              comparison.lost_hardware.empty() ? 0 : 1);
  metrics.add("check_results_to_record_again",
              "The results that were not judged, since the baseline has another version of them.",
              host, static_cast<double>(comparison.record_again.size()));
  for (const words::ResultVerdict& judged : comparison.results) {
    const MetricLabels labels = labels_of(comparison.host, judged.id);
    metrics.add_state("check_result_verdict", "1 for the result's verdict.", labels, "verdict",
                      gate::verdict_names, name_of(judged.verdict));
    if (!judged.change) continue;
    metrics.add("check_change_ratio", "The change from the baseline, as a fraction.", labels,
                judged.change->fraction());
    metrics.add("check_detectable_ratio", "The least change for the worse that would have failed.",
                labels, judged.change->detectable);
  }
}

}  // namespace

Rendered render_prometheus(const ExportInput& input) {
  Metrics metrics;
  // A host's sweep and its check may share a textfile folder, where no series may come twice.
  if (input.comparison) metrics.common = {{"source", "check"}};
  const std::vector<const Report*> shown = newest_by_host(input.reports);
  for (const Report* const report : shown) add_run(metrics, *report);
  for (const SeenFault& fault : faults_in(input.reports, input.comparison)) {
    metrics.add("fault_timestamp_seconds", "When the latest run that had this fault ended.",
                {{"host", fault.host}, {"finding", fault.finding.id}},
                static_cast<double>(parse_timestamp(fault.created_at)));
  }
  metrics.common.clear();
  if (input.comparison) add_verdict(metrics, *input.comparison);
  const std::string note = newest_only_note(shown.size(), input.reports.size());
  return {(note.empty() ? "" : "# " + note + "\n") + metrics.text()};
}

}  // namespace cubeprobe::views
