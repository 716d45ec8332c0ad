#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <thread>

#include "kernels/reduce/sum.hpp"
#include "lib/base/error.hpp"
#include "probes/reduce/requested.hpp"
#include "probes/support/access.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "probes/support/cpu/stream_fixture.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes {
namespace {

constexpr Seconds brief = std::chrono::microseconds(200);

struct TwoNodes : TestCpu {
  explicit TwoNodes(Bytes size = 6 * mib) : TestCpu(4), footprint(size) {}

  [[nodiscard]] Layout layout(unsigned arrays) const {
    return plan_layout(machine, 4, arrays, footprint, {machine.topology.cpus, std::nullopt});
  }
  Candidate candidate(const Access& access, std::size_t workers) {
    return std::make_shared<StreamFixture>(context, layout(access.arrays()), access)
        ->candidate(workers, {supported_isas().front(), 2});
  }

  Bytes footprint;
  HostContext context{pool, machine.topology.cpus, {layout(1), layout(2), layout(3)}};
  Arena& arena = context.arena();
};

std::vector<Access> every_access() {
  std::vector<Access> accesses = bandwidth_accesses();
  accesses.push_back(reduce::sum_access());
  return accesses;
}

enum class Fault { none, idle, skip_tail, skip_stream, wrong_value };
std::atomic<Fault> fault = Fault::none;
Loop sound_loop = nullptr;

double faulty_loop(const Operands& given) {
  Operands operands = given;
  if (fault == Fault::idle) operands.count = 0;
  if (fault == Fault::skip_tail) operands.count -= 1;
  if (fault == Fault::skip_stream) operands.count /= 2;
  const double result = sound_loop(operands);
  if (fault != Fault::wrong_value) return result;
  if (operands.out != nullptr) operands.out[operands.count / 3] += 1;
  return result + 1;
}

Access with_faults(Access access) {
  sound_loop = access.loop({supported_isas().front(), 2});
  fault = Fault::none;
  access.loop = [](const LoopVariant&) -> Loop { return faulty_loop; };
  return access;
}

TEST_CASE("every access passes its checks in any order, in memory and in cache") {
  TwoNodes nodes(GENERATE(6 * mib, 100 * kib + 64, Bytes{768}));
  std::vector<Access> accesses = every_access();
  for (int order = 0; order < 2; ++order) {
    for (const Access& access : accesses) {
      for (const std::size_t workers : {4U, 1U, 3U}) {
        CAPTURE(access.name, workers, nodes.footprint);
        const Candidate candidate = nodes.candidate(access, workers);
        CHECK_NOTHROW(candidate.verify());
        CHECK(candidate.run(brief).elapsed >= brief * 0.999);
      }
    }
    std::ranges::reverse(accesses);
  }
}

TEST_CASE("every variant that is searched passes its checks, and has a name of its own") {
  TwoNodes nodes;
  for (const Access& access : every_access()) {
    const Benchmark benchmark =
        std::get<Search>(
            streaming_case(access, {{.size = nodes.footprint}, nodes.machine, 4}).method)
            .open(nodes.context, {})
            .benchmark;
    for (std::size_t index = 0; index < benchmark.variants.size(); ++index) {
      CAPTURE(access.name, benchmark.variants[index].name);
      CHECK_NOTHROW(benchmark.candidate({1, index}).verify());
      CHECK(std::ranges::count(benchmark.variants, benchmark.variants[index].name,
                               &Variant::name) == 1);
    }
  }
}

TEST_CASE_METHOD(TwoNodes, "a sample counts the bytes that the program names, on its own nodes") {
  const std::map<std::string, double> bytes_per_element{{"read", 4},   {"write", 4}, {"copy", 8},
                                                        {"triad", 12}, {"sum", 4},   {"scale", 8},
                                                        {"add", 12},   {"dot", 8},   {"update", 8}};
  for (const Access& access : every_access()) {
    for (const std::size_t workers : {1U, 4U}) {
      const Candidate benchmark = candidate(access, workers);
      benchmark.run(brief);  // This one warms up too.
      const std::vector<std::uint64_t> before = arena.cursors();
      const double work = benchmark.run(brief).work;
      const std::uint64_t near = arena.cursors()[0] - before[0];
      const std::uint64_t far = arena.cursors()[1] - before[1];
      CHECK(work == static_cast<double>(near + far) * bytes_per_element.at(access.name));
      CHECK((far > 0) == (workers == 4));
    }
  }
}

TEST_CASE_METHOD(TwoNodes, "a slow worker stops at the common deadline, with no share to finish") {
  static const std::thread::id first_worker = std::this_thread::get_id();
  static std::atomic<int> slow_pieces;
  Access read = access_named("read");
  read.loop = [](const LoopVariant&) -> Loop {
    return [](const Operands& operands) {
      if (std::this_thread::get_id() == first_worker) {
        ++slow_pieces;
        std::this_thread::sleep_for(brief);
      }
      return read_loop({supported_isas().front()})(operands);
    };
  };
  const Candidate benchmark = std::make_shared<StreamFixture>(context, layout(1), read)
                                  ->candidate(4, {supported_isas().front()});
  benchmark.run(brief);  // This one warms up too.
  slow_pieces = 0;
  benchmark.run(brief);
  CHECK(slow_pieces >= 1);
  CHECK(slow_pieces <= 2);  // A piece is in two parts where the array wraps around.
}

TEST_CASE_METHOD(TwoNodes, "a change in the kind of stores first replaces what the caches hold") {
  const Isa isa = supported_isas().front();
  if (!isa.has_nontemporal_stores) SKIP("only one kind of stores here");
  // With no time to run, a launch covers one small piece.
  const auto untimed_bytes = [&](const Candidate& benchmark) {
    const std::uint64_t before = arena.cursors()[0];
    const double timed = benchmark.run(Seconds::zero()).work;
    return static_cast<double>((arena.cursors()[0] - before) * sizeof(float)) - timed;
  };
  // This write is so slow that the wait for idle workers to sleep also covers only one piece.
  Access write = access_named("write");
  write.loop = [](const LoopVariant&) -> Loop {
    return [](const Operands& operands) {
      std::this_thread::sleep_for(Pool::idle_poll_time);
      return write_loop({supported_isas().front()})(operands);
    };
  };
  const auto fixture = std::make_shared<StreamFixture>(context, layout(1), write);
  for (const Stores stores : {Stores::ordinary, Stores::nontemporal, Stores::ordinary}) {
    const Candidate benchmark = fixture->candidate(1, {.isa = isa, .stores = stores});
    CHECK(untimed_bytes(benchmark) > 2 * static_cast<double>(cache_bytes(arena.cpus().first(1))));
    CHECK(untimed_bytes(benchmark) == 0);
  }
}

TEST_CASE_METHOD(TwoNodes, "a kernel that skips work or gets it wrong fails its verification") {
  for (const Access& access : every_access()) {
    const Candidate benchmark = candidate(with_faults(access), 3);
    for (const Fault kind :
         {Fault::idle, Fault::skip_tail, Fault::skip_stream, Fault::wrong_value}) {
      CAPTURE(access.name, kind);
      fault = Fault::none;
      CHECK_NOTHROW(benchmark.verify());  // The right answer now lies in the destination.
      fault = kind;
      CHECK_THROWS_AS(benchmark.verify(), WrongResult);
    }
  }
}

TEST_CASE_METHOD(TwoNodes, "work that is counted but not done is caught in the timed samples too") {
  for (const Access& access : every_access()) {
    const Candidate benchmark = candidate(with_faults(access), 2);
    benchmark.verify();
    benchmark.run(brief);
    fault = Fault::idle;
    // The poison may lie beyond what one sample reaches.
    const auto sample_often = [&] {
      for (int sample = 0; sample < 200; ++sample) benchmark.run(brief);
    };
    CAPTURE(access.name);
    CHECK_THROWS_AS(sample_often(), WrongResult);
  }
}

TEST_CASE_METHOD(TwoNodes, "every access passes its audits on every route") {
  for (const Access& access : every_access()) {
    const auto fixture = std::make_shared<StreamFixture>(context, layout(access.arrays()), access);
    for (const Route::Walk walk : {Route::Walk::whole, Route::Walk::hot, Route::Walk::cold}) {
      for (const Bytes part : {Bytes{64}, 5 * kib, 320 * kib}) {
        CAPTURE(access.name, walk, part);
        const Candidate benchmark =
            fixture->candidate({{1, 2, 3}, walk, part}, {supported_isas().front(), 2});
        CHECK_NOTHROW(benchmark.verify());
        CHECK_NOTHROW(benchmark.run(brief));
      }
    }
  }
}

TEST_CASE("the hot parts of two arrays of 256 MiB lie further apart in L1 than it is large") {
  CHECK(staggered(256 * mib) % (256 * mib) >= 32 * kib);
  CHECK(staggered(256 * mib) % (4 * kib) == 3 * kib);
}

std::vector<Operands> passes;

TEST_CASE_METHOD(TwoNodes,
                 "a hot walk keeps to its part, and a cold one sees each window once a lap") {
  Access watched = access_named("read");
  sound_loop = watched.loop({supported_isas().front()});
  watched.loop = [](const LoopVariant&) -> Loop {
    return [](const Operands& operands) {
      passes.insert(passes.end(), operands.passes, operands);
      return sound_loop(operands);
    };
  };
  const auto fixture = std::make_shared<StreamFixture>(context, layout(1), watched);
  const auto steps_between_passes = [&](Route::Walk walk) {
    passes.clear();
    fixture->candidate({{0}, walk, 4 * kib}, {supported_isas().front()}).run({});
    std::set<std::ptrdiff_t> steps;
    for (std::size_t at = 1; at < passes.size(); ++at) {
      if (passes[at].count == 1024 && passes[at - 1].count == 1024)
        steps.insert(passes[at].first - passes[at - 1].first);
    }
    steps.erase(3 * mib / sizeof(float) - 1024);  // The start of a lap.
    return steps;
  };
  CHECK(steps_between_passes(Route::Walk::hot) == std::set<std::ptrdiff_t>{0});
  const float* const hot_place = passes.back().first;
  CHECK(steps_between_passes(Route::Walk::cold) == std::set<std::ptrdiff_t>{-1024});
  // On its next turn the hot part is on other pages, which fall into other sets of L2.
  CHECK(steps_between_passes(Route::Walk::hot) == std::set<std::ptrdiff_t>{0});
  CHECK(passes.back().first != hot_place);
}

}  // namespace
}  // namespace cubeprobe::probes
