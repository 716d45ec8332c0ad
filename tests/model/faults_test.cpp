// Conditions that mislead a benchmark, each on the modelled machine that shows it.
#include <algorithm>
#include <set>

#include "model/launches.hpp"
#include "model/machines.hpp"
#include "model/modelled_sweep.hpp"
#include "probes/support/cpu/stream_fixture.hpp"
#include "support/catch.hpp"

namespace cubeprobe::probes {
namespace {

Request reads(std::vector<std::string> probes) {
  return {.probes = std::move(probes), .accesses = {"read"}};
}

TEST_CASE("exact process time beside tick counters would make an idle server look busy") {
  TrueHardware hardware = epyc_server(2);
  Request quick = default_request();
  quick.budget = std::chrono::milliseconds(2500);
  const auto widest_error = [&] {
    double widest = 0;
    for (std::uint32_t seed = 0; seed < 10; ++seed) {
      const ModelledSweep sweep(hardware, quick, seed);
      for (const Result& result : sweep.report().results) {
        widest =
            std::max(widest, present(present(result.figures()).load).other_cpus - hardware.daemons);
      }
    }
    return widest;
  };
  CHECK(widest_error() < 0.5);
  hardware.exact_own_time = true;
  CHECK(widest_error() > 4);
}

TEST_CASE("a pod's neighbours make its memory's results busy, and leave its cores' judged") {
  TrueHardware pod = pod_on_epyc();
  pod.neighbours = 100;
  const ModelledSweep sweep(pod, reads({"bandwidth", "curve", "compute", "latency"}), 1);
  for (const char* name : {"bandwidth/read", "curve/read-l3", "latency/huge-pages"}) {
    CAPTURE(name);
    CHECK(present(sweep.figures(name).load).through == Interference::memory);
  }
  for (const char* name : {"compute/f32", "curve/read-l1", "curve/read-l2", "latency/l2"}) {
    CAPTURE(name);
    const Figures figures = sweep.figures(name);
    CHECK_FALSE(figures.doubts.has(Doubt::busy));
    CHECK(std::abs(present(figures.load).other_cpus - 100.5) < 2);
  }
}

TEST_CASE("daemons cost 384 workers only the time that they take") {
  Request request = reads({"bandwidth"});
  request.workers = std::vector<std::size_t>{384};
  TrueHardware hardware = epyc_server(2);
  const double beside_daemons =
      ModelledSweep(hardware, request, 1).figures("bandwidth/read").fastest.value;
  hardware.daemons = 0.001;
  CHECK(beside_daemons >
        0.97 * ModelledSweep(hardware, request, 1).figures("bandwidth/read").fastest.value);
}

TEST_CASE("a launch on 384 workers is timed with them awake, and a wake-up with them asleep") {
  const ModelledSweep sweep(epyc_server(2), {.probes = {"launch"}}, 1);
  CHECK(sweep.figures("launch/round-trip-dispatcher").fastest.value < 35e-6);
  CHECK(sweep.figures("launch/wake-dispatcher").fastest.value > 383 * wake_up_cost.count());
}

TEST_CASE("idle SMT siblings don't make a guest's memory saturated") {
  const ModelledSweep guest(guest_that_reports_its_hosts_l3(), reads({"bandwidth"}), 1);
  CHECK_FALSE(guest.figures("bandwidth/read").saturation_reached());
  const ModelledSweep server(epyc_server(2), reads({"bandwidth"}), 1);
  CHECK(server.figures("bandwidth/read").saturation_reached());
}

TEST_CASE("arrays are sized for the caches that the workers really have") {
  for (const TrueHardware& small : {pod_on_epyc(), guest_that_reports_its_hosts_l3()}) {
    CHECK(ModelledSweep(small, default_request(), 1).largest_footprint() <= gib);
  }
  const TrueHardware hiding = guest_that_hides_its_l3();
  const ModelledSweep sweep(hiding, default_request(), 1);
  CHECK(sweep.result("bandwidth/read").footprint_bytes > 2 * hiding.l3);
  CHECK(sweep.result("bandwidth/read").exceeds_cache);
}

TEST_CASE("a size that a hidden cache holds is not published as memory's") {
  Request request = reads({"bandwidth"});
  request.size = 128 * mib;
  CHECK_FALSE(
      ModelledSweep(guest_that_hides_its_l3(), request, 1).result("bandwidth/read").exceeds_cache);
}

TEST_CASE("a preempted worker is not taken for a hidden cache, and hides none") {
  const auto preempt = [](ModelContext& context) {
    context.preemption_after_eviction = std::chrono::milliseconds(4);
  };
  Request brief = reads({"bandwidth"});
  brief.budget = std::chrono::milliseconds(100);
  for (const TrueHardware& hardware : {pod_on_epyc(), guest_that_hides_its_l3(), epyc_server(2)}) {
    CAPTURE(hardware.name);
    CHECK(ModelledSweep(hardware, brief, 1, preempt).largest_footprint() ==
          ModelledSweep(hardware, brief, 1).largest_footprint());
  }
}

TEST_CASE("a narrower loop is timed in a cache only after the clock has recovered from AVX-512") {
  using namespace std::chrono_literals;
  const TrueHardware hardware = pod_on_epyc();
  const Request request = reads({"curve"});
  ModelContext context(hardware, 1, 1);
  const auto fixture = std::make_shared<StreamFixture>(
      context, Scope{request, hardware.reported, 1}.layout(1), access_named("read"));
  const auto wait_before = [&](const std::string& isa) {
    const Seconds start = context.now();
    const Sample sample =
        fixture->candidate({{0}, Route::Walk::hot, 16 * kib}, {Isa{isa}}).run(100us);
    return context.now() - start - sample.elapsed;
  };
  wait_before("avx512");
  CHECK(wait_before("avx2") >= 1ms);
  CHECK(wait_before("sse2") < 500us);
  CHECK(wait_before("avx512") < 500us);
}

TEST_CASE("twins end with arrays of one size, whatever their noise") {
  for (const TrueHardware& hardware : {guest_that_hides_its_l3(), epyc_server(8)}) {
    Request brief = reads({"bandwidth"});
    brief.budget = std::chrono::milliseconds(100);
    const Bytes first = ModelledSweep(hardware, brief, 0).largest_footprint();
    for (std::uint32_t seed = 1; seed < 20; ++seed) {
      CHECK(ModelledSweep(hardware, brief, seed).largest_footprint() == first);
    }
  }
}

TEST_CASE("memory's latency is not published as that of an L3 that other guests have taken") {
  TrueHardware guest = guest_that_reports_its_hosts_l3();
  guest.l3 = 256 * kib;
  const ModelledSweep sweep(guest, {.probes = {"latency"}}, 1);
  CHECK(sweep.result("latency/l3").status() == Status::skipped);
  CHECK(is_obstructed(sweep.result("latency/l3")));
  CHECK(sweep.result("latency/l2").status() == Status::ok);
}

TEST_CASE("one full node of eight shows, and says nothing of the hardware") {
  const ModelledSweep sweep(epyc_server(8), reads({"bandwidth", "numa"}), 1,
                            [](ModelContext& context) { context.full_node = 3; });
  CHECK(sweep.figures("bandwidth/read").pages.remote == 0.5);
  CHECK(sweep.figures("bandwidth/read").provisional);
  CHECK(is_obstructed(sweep.result("numa/node3-bandwidth")));
  CHECK(sweep.result("numa/node2-bandwidth").status() == Status::ok);
}

TEST_CASE("a lack of huge pages says nothing of the hardware") {
  const ModelledSweep sweep(pod_on_epyc(), {.probes = {"latency"}}, 1,
                            [](ModelContext& context) { context.huge_page_share = 0; });
  CHECK(is_obstructed(sweep.result("latency/huge-pages")));
  CHECK(sweep.result("latency/small-pages").status() == Status::ok);
}

TEST_CASE("the caches are measured on one worker for each core") {
  std::set<std::size_t> workers;
  for (const Step& step : make_plan(epyc_server(2).reported, reads({"curve"})).steps) {
    if (step.what.result.description.kind == ResultKind::cache) workers.insert(step.most_workers());
  }
  CHECK(workers == std::set<std::size_t>{192});
}

TEST_CASE("each node's rate is the whole node's, and under a quota there is none") {
  const TrueHardware server = epyc_server(8);
  const double rate =
      ModelledSweep(server, reads({"numa"}), 1).figures("numa/node5-bandwidth").fastest.value;
  CHECK(8 * rate == Approx(best_rate(server, "read", beyond_any_cache)).epsilon(0.05));
  CHECK(is_obstructed(ModelledSweep(pod_on_epyc(), reads({"numa"}), 1).result("numa/bandwidth")));
}

}  // namespace
}  // namespace cubeprobe::probes
