// What a sweep finds on each modelled machine, against what that machine really does.
#include <algorithm>
#include <set>

#include <spdlog/spdlog.h>

#include "app/ceiling.hpp"
#include "lib/base/text.hpp"
#include "model/launches.hpp"
#include "model/machines.hpp"
#include "model/modelled_sweep.hpp"
#include "model/scorecard.hpp"
#include "probes/engine/even_counts.hpp"
#include "support/catch.hpp"

namespace cubeprobe::probes {
namespace {

void for_each_machine(const std::function<void(const TrueHardware&, Scorecard&)>& score) {
  for (const TrueHardware& hardware : modelled_machines()) {
    DYNAMIC_SECTION(hardware.name) {
      Scorecard card;
      score(hardware, card);
      card.check();
    }
  }
}

void claim_near(Scorecard& card, const ModelledSweep& sweep, const std::string& name,
                double truth) {
  const Result& result = sweep.result(name);
  card.claim(name + " is measured", result.figures() != nullptr, result.reason());
  if (result.figures()) card.claim_ratio(name, result.figures()->value(), truth, 0.95, 1.05);
}

void claim_nothing_provisional(Scorecard& card, const ModelledSweep& sweep) {
  std::vector<std::string> provisional;
  for (const Result& result : sweep.report().results) {
    if (result.figures() && result.figures()->provisional) provisional.push_back(result.id.text());
  }
  card.claim("nothing is provisional", provisional.empty(), some_of(provisional, 3));
}

std::span<const Cpu> all_workers(const TrueHardware& hardware) {
  return first_cpus(hardware.reported, full_launch(hardware.reported));
}

double best_plain_rate(const TrueHardware& hardware, const std::string& access) {
  double best = 0;
  for (std::size_t count = 1; count <= all_workers(hardware).size(); ++count) {
    best = std::max(best, static_plain_rate(hardware, access, all_workers(hardware).first(count)));
  }
  return best;
}

// Under a quota `run` gives all the CPUs, and the kernel spreads the workers as the sweep does.
std::vector<Cpu> cpus_under(const Advice& advice, const Machine& machine) {
  std::vector<Cpu> cpus;
  for (const CpuId id : std::span(advice.cpus).first(advice.workers)) {
    cpus.push_back(*std::ranges::find(machine.topology.cpus, id, &Cpu::id));
  }
  return cpus;
}

void claim_whole_curve(Scorecard& card, const Figures& figures) {
  std::set<std::size_t> counts;
  for (const Point& shape : figures.shapes()) counts.insert(shape.workers);
  const auto has_gap = [](std::size_t fewer, std::size_t more) { return more > 3 * fewer; };
  card.claim("the curve rises from one worker",
             counts.contains(1) && std::ranges::adjacent_find(counts, has_gap) == counts.end(),
             joined(counts));
  const Point& ordinary =
      figures.ordinary_stores() == nullptr ? figures.fastest : *figures.ordinary_stores();
  card.claim("no point is above the result",
             std::ranges::max(figures.shapes(), {}, &Point::value).value <= figures.value() &&
                 ordinary.value <= figures.value(),
             "");
  card.claim("a plain loop is no faster than ordinary stores",
             present(figures.plain_loop()).value <= ordinary.value, "");
}

TEST_CASE("the default sweep finds memory's rates, and the workers that a plain loop needs") {
  for_each_machine([](const TrueHardware& hardware, Scorecard& card) {
    std::map<std::string, std::pair<double, double>> truths;
    for (const std::string& access : default_request().accesses) {
      truths[access] = {best_rate(hardware, access, beyond_any_cache),
                        best_plain_rate(hardware, access)};
    }
    for (std::uint32_t seed = 0; card.wants(seed); ++seed) {
      ModelledSweep sweep(hardware, default_request(), seed);
      const app::Lookup lookup = sweep.lookup();
      claim_nothing_provisional(card, sweep);
      claim_near(card, sweep, "reduce/sum", truths.at("read").first);
      for (const auto& [access, truth] : truths) {
        claim_near(card, sweep, "bandwidth/" + access, truth.first);
        claim_whole_curve(card, sweep.figures("bandwidth/" + access));
        const Advice advice = app::answer(lookup, {.access = access}).advice;
        card.claim_ratio("a plain " + access,
                         static_plain_rate(hardware, access, cpus_under(advice, hardware.reported)),
                         truth.second, 0.95, 1.001);
      }
    }
  });
}

TEST_CASE("under 1% of an idle machine's results are busy, even on the shortest preset") {
  Request quick = default_request();
  quick.budget = std::chrono::milliseconds(2500);
  for_each_machine([&](const TrueHardware& hardware, Scorecard& /*card*/) {
    std::size_t results = 0;
    std::size_t busy = 0;
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
      const ModelledSweep sweep(hardware, quick, seed);
      for (const Result& result : sweep.report().results) {
        ++results;
        if (present(result.figures()).doubts.has(Doubt::busy)) ++busy;
      }
    }
    CHECK(100 * busy < results);
  });
}

struct Truth {
  std::string name;
  Bytes working_set = 0;
  double rate = 0;
};

// The true rates at working sets that L1, L2 and L3 each serve alone, with one worker per core.
std::vector<Truth> truths_of_levels(const TrueHardware& hardware, const Request& request) {
  const Bytes cores = group_by(all_workers(hardware), &Cpu::core).size();
  const std::array for_each_core{hardware.l1 / 2, hardware.l2 / 2, hardware.l2 * 3 / 2};
  std::vector<Truth> truths;
  for (const std::string& access : request.accesses) {
    for (std::size_t level = 0; level < for_each_core.size(); ++level) {
      const Bytes bytes = cores * for_each_core.at(level);
      truths.push_back({fmt::format("curve/{}-l{}", access, level + 1), bytes,
                        best_rate(hardware, access, bytes)});
    }
  }
  return truths;
}

// The true rates at one random size in each third of an octave, from 32 KiB to 32 GiB.
std::vector<Truth> truths_at_random_sizes(const TrueHardware& hardware, const Request& request) {
  std::mt19937 random(static_cast<std::uint32_t>(hardware.name.size()));
  std::vector<Truth> truths;
  for (const std::string& access : request.accesses) {
    for (int third = 45; third < 105; ++third) {
      const auto bytes =
          static_cast<Bytes>(std::exp2((third + std::uniform_real_distribution()(random)) / 3));
      truths.push_back({access, bytes, best_rate(hardware, access, bytes)});
    }
  }
  return truths;
}

TEST_CASE("the curves find each cache's rate, and `ceiling` is a close bound at any size") {
  spdlog::set_level(spdlog::level::err);  // Hides `ceiling`'s warning of no cached launch.
  const Request request{.probes = {"curve"}, .accesses = {"read", "copy"}};
  for_each_machine([&](const TrueHardware& hardware, Scorecard& card) {
    const std::vector<Truth> levels = truths_of_levels(hardware, request);
    const std::vector<Truth> drawn = truths_at_random_sizes(hardware, request);
    for (std::uint32_t seed = 0; card.wants(seed); ++seed) {
      ModelledSweep sweep(hardware, request, seed);
      const app::Lookup lookup = sweep.lookup();
      claim_nothing_provisional(card, sweep);
      for (const Truth& level : levels) claim_near(card, sweep, level.name, level.rate);
      const std::vector<Series::Point> hot =
          present(sweep.figures("curve/copy-hot").charts.series).points;
      CHECK(std::ranges::is_sorted(std::ranges::max_element(hot, {}, &Series::Point::y), hot.end(),
                                   std::greater{}, &Series::Point::y));
      for (const auto& [access, bytes, rate] : drawn) {
        const Ceiling found = app::find_ceiling(lookup, {.access = access}, bytes);
        // Each size is held to the 5% of any other figure. Nearly all must also be within the 1%
        // by which the machine's own speed wanders.
        card.claim_ratio(fmt::format("the ceiling of {} at {} bytes", access, bytes),
                         found.memory.value, rate, 0.95, 1.15);
        card.claim_ratio("the ceiling of " + access, found.memory.value, rate, 0.99, 1.15,
                         " at " + format_size(bytes));
      }
    }
  });
}

TEST_CASE("the compute peak and the cost of a launch are found") {
  for_each_machine([](const TrueHardware& hardware, Scorecard& card) {
    const std::vector<double> flops =
        true_flops(hardware, supported_isas().front(), all_workers(hardware));
    for (std::uint32_t seed = 0; card.wants(seed); ++seed) {
      const ModelledSweep peaks(hardware, {.probes = {"compute"}}, seed);
      claim_nothing_provisional(card, peaks);
      claim_near(card, peaks, "compute/f32", std::reduce(flops.begin(), flops.end()));
      const ModelledSweep launches(hardware, {.probes = {"launch"}}, seed);
      claim_nothing_provisional(card, launches);
      claim_near(card, launches, "launch/round-trip-dispatcher",
                 true_launch_time(all_workers(hardware).size()).count());
    }
  });
}

TEST_CASE("the chases find each level's latency, and memory's") {
  for_each_machine([](const TrueHardware& hardware, Scorecard& card) {
    for (std::uint32_t seed = 0; card.wants(seed); ++seed) {
      const ModelledSweep sweep(hardware, {.probes = {"latency"}}, seed);
      claim_nothing_provisional(card, sweep);
      claim_near(card, sweep, "latency/l1", hardware.latency.l1);
      claim_near(card, sweep, "latency/l2", hardware.latency.l2);
      claim_near(card, sweep, "latency/l3", hardware.latency.l3);
      claim_near(card, sweep, "latency/huge-pages", hardware.latency.memory);
    }
  });
}

}  // namespace
}  // namespace cubeprobe::probes
