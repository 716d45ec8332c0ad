#include "lib/analysis/health/findings.hpp"

#include "lib/base/files.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/views/layout/documents.hpp"
#include "lib/io/views/terminal/terminal.hpp"
#include "model/machines.hpp"
#include "model/modelled_sweep.hpp"
#include "support/catch.hpp"

namespace cubeprobe::probes {
namespace {

Request request_for_findings() {
  return {.probes = {"bandwidth", "numa", "compute"}, .accesses = {"read"}};
}

// All the probes that run on a model, on the EPYC with a node at 62% of its speed.
Report sweep_of_a_faulty_server() {
  TrueHardware server = epyc_server(8);
  server.reported.topology.model = "AMD EPYC 9654 (modelled)";
  server.fault = {PlantedFault::Part::node, 5, 0.62};
  const Request request{
      .probes = {"bandwidth", "reduce", "curve", "latency", "numa", "compute", "launch"},
      .accesses = {"read", "write", "copy", "triad"}};
  return ModelledSweep(server, request, 1).report();
}

TEST_CASE("a healthy modelled machine has no fault or warning") {
  for (const TrueHardware& hardware : modelled_machines()) {
    CAPTURE(hardware.name);
    for (const Finding& finding :
         health::findings_of(ModelledSweep(hardware, request_for_findings(), 3).report())) {
      CAPTURE(finding.message, finding.evidence);
      CHECK(finding.severity == Severity::note);
    }
  }
}

TEST_CASE("each fault planted in a modelled server is named, and nothing else is") {
  struct Planted {
    PlantedFault fault;
    const char* id;
    const char* message;
  };
  for (const auto& [fault, id, message] :
       {Planted{{PlantedFault::Part::node, 5, 0.67}, "slow-numa-node", "NUMA node 5 is slower"},
        Planted{{PlantedFault::Part::cluster, 17, 0.6}, "slow-cluster", "Cluster 17 is slower"},
        Planted{{PlantedFault::Part::core, 100, 0.6}, "slow-core", "CPU 200 is slower"},
        Planted{{PlantedFault::Part::all_memory, 0, 0.4}, "low-share-of-bus", "of its bus rate"}}) {
    CAPTURE(id);
    TrueHardware server = epyc_server(8);
    server.fault = fault;
    const health::Findings findings =
        health::findings_of(ModelledSweep(server, request_for_findings(), 4).report());
    REQUIRE(findings.size() == 1);
    CHECK(findings.front().id == id);
    CHECK(findings.front().severity == Severity::fault);
    CHECK_THAT(findings.front().message, mentions(message));
  }
}

TEST_CASE("a modelled server's rates come with their share of the bus, and its peak with a clock") {
  const ModelledSweep sweep(epyc_server(2), request_for_findings(), 5);
  CHECK(sweep.figures("bandwidth/read").bus_rate == 24 * 4800e6 * 8);
  const Figures peak = sweep.figures("compute/f32");
  const CoreFigures cores = present(peak.cores);
  CHECK(cores.rates.size() == 192);
  CHECK(std::abs(cores.clock_hz / 3.55e9 - 1) < 1e-6);
  CHECK(std::abs(cores.per_cycle(peak.fastest.value) / (110 / 3.55) - 1) < 0.05);
}

TEST_CASE("a default sweep of any machine fits 24 lines, with the threads to use") {
  std::vector<TrueHardware> machines{epyc_server(8), xeon_with_sub_numa_clusters(), pod_on_epyc(),
                                     guest_that_is_moved(), epyc_server(2)};
  machines.back().fault = {PlantedFault::Part::all_memory, 0, 0.4};
  for (const TrueHardware& hardware : machines) {
    const ModelledSweep sweep(
        hardware,
        {.probes = {"bandwidth", "reduce"}, .accesses = {"read", "write", "copy", "triad"}}, 1);
    const std::string text = views::terminal_text(
        views::document_of(views::ExportInput{{sweep.report()}}, views::Room::screen));
    CAPTURE(text);
    CHECK(std::ranges::count(text, '\n') <= 24);
    CHECK_THAT(text,
               mentions("triad") && mentions("for a memory-bound program") && mentions("Next: "));
  }
}

TEST_CASE("a full sweep of 384 CPUs fits on a screen, with its fault") {
  const Report report = sweep_of_a_faulty_server();
  const auto shown = [&](views::Room room) {
    return views::terminal_text(views::document_of(views::ExportInput{{report}}, room));
  };
  const std::string text = shown(views::Room::screen);
  CHECK(std::ranges::count(text, '\n') <= static_cast<long>(views::screen_lines));
  for (const char* part : {"Not healthy: 1 fault.", "NUMA node 5 is slower", "of bus", "3.55 GHz",
                           "24 of 24 channels filled", "To do: ", "--details"}) {
    CHECK_THAT(text, mentions(part));
  }
  CHECK_THAT(shown(views::Room::text), mentions("memory of node"));
  // The README's picture is made from this report.
  if (const auto file = environment("CUBEPROBE_MODELLED_REPORT"))
    write_atomically(*file, dump_json(formats::report_to_json(report)));
}

}  // namespace
}  // namespace cubeprobe::probes
