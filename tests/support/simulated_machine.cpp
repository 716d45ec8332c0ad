#include "support/simulated_machine.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/machine/placement.hpp"

namespace cubeprobe {
namespace {

struct Build {
  unsigned clusters;
  unsigned fast_cores;  // In each cluster, like the slow ones.
  unsigned slow_cores;
  unsigned threads;  // Of a fast core.
};

constexpr std::array<Build, 14> builds{{{1, 1, 0, 1},
                                        {1, 2, 0, 1},
                                        {1, 2, 0, 2},
                                        {1, 6, 0, 1},
                                        {1, 8, 0, 2},
                                        {1, 6, 8, 2},
                                        {2, 5, 5, 1},
                                        {1, 8, 16, 2},
                                        {2, 18, 0, 2},
                                        {1, 64, 0, 1},
                                        {8, 8, 0, 2},
                                        {4, 28, 0, 2},
                                        {12, 8, 0, 2},
                                        {24, 8, 0, 2}}};

Machine assemble(const Build& build) {
  std::vector<Cpu> cpus;
  const unsigned cores = build.fast_cores + build.slow_cores;
  for (unsigned core = 0; core < build.clusters * cores; ++core) {
    const bool fast = core % cores < build.fast_cores;
    for (unsigned thread = 0; thread < (fast ? build.threads : 1); ++thread) {
      cpus.push_back({.id = static_cast<CpuId>(cpus.size()),
                      .cluster = core / cores,
                      .core = core,
                      .kind = fast ? 0U : 1U});
    }
  }
  return {{.installed_cpus = cpus.size(), .cpus = placement_order(cpus)}};
}

// The lesser of the two, with a knee as round as `sharpness` is low.
double limited(double demand, double limit, double sharpness) {
  return demand / std::pow(1 + std::pow(demand / limit, sharpness), 1 / sharpness);
}

struct Effects {
  double on_core = 1;
  double on_memory = 1;
};

}  // namespace

Simulation::Simulation(std::vector<Variant> variants, Truth truth, Jitter noise, std::uint32_t seed)
    : variants_(std::move(variants)),
      truth_(std::move(truth)),
      noise_(noise),
      random_(seed),
      drift_(normal_(random_)) {}

Benchmark Simulation::benchmark() {
  const auto candidate = [this](Choice choice) {
    const auto verify = [this, choice] {
      now += std::chrono::microseconds(300);
      if (choice.variant == faulty_variant) throw WrongResult("a simulated fault");
      verified.insert(choice);
    };
    return Candidate{[this, choice](Seconds about) { return run(choice, about); }, verify};
  };
  return {variants_, candidate};
}

Clock Simulation::clock() {
  return [this] { return now; };
}

Sample Simulation::run(Choice choice, Seconds about) {
  // A switch costs a warm-up, and waking each worker.
  Seconds taken = about;
  if (std::exchange(last_, choice) != choice) {
    taken += std::chrono::microseconds(500) + std::chrono::microseconds(3) * choice.workers;
  }
  now += taken;
  sampled.insert(choice);
  const double kept = std::exp(-taken.count());
  drift_ = kept * drift_ + std::sqrt(1 - kept * kept) * normal_(random_);
  double rate = truth_(choice) * std::exp(noise_.drift * drift_ + noise_.sample * normal_(random_));
  if (std::bernoulli_distribution(noise_.interrupted)(random_)) rate /= 2;
  return {rate * about.count(), about, about * cpu_share * static_cast<double>(choice.workers)};
}

Model random_model(std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const Build build = builds.at(seed % builds.size());
  Model model{assemble(build)};

  // As many variants as a real copy has: ISAs, store kinds, stream counts and prefetches. Only the
  // store kind changes what the memory can take.
  constexpr std::array<int, 4> axis_sizes{3, 2, 4, 4};
  std::map<std::pair<std::size_t, int>, Effects> of_trait;
  std::vector<Effects> effects;
  for (int index = 0; index < 3 * 2 * 4 * 4; ++index) {
    Variant variant{.name = std::to_string(index)};
    Effects total{between(0.99, 1.01), 1};  // The axes are not quite independent.
    for (int rest = index; const int size : axis_sizes) {
      const std::size_t axis = variant.traits.size();
      const Effects drawn{between(0.75, 1), axis == 1 ? between(0.7, 1) : 1};
      const Effects trait = of_trait.try_emplace({axis, rest % size}, drawn).first->second;
      total = {total.on_core * trait.on_core, total.on_memory * trait.on_memory};
      variant.traits.push_back(rest % size);
      rest /= size;
    }
    variant.ordinary_stores = variant.traits[1] == 1;
    model.variants.push_back(variant);
    effects.push_back(total);
  }

  // What the first n CPUs would draw from each cluster, in units of one fast core.
  const double slow_core = between(0.3, 0.7);
  const double sibling = between(-0.1, 0.3);
  std::vector<std::vector<double>> demands{std::vector<double>(build.clusters)};
  std::set<unsigned> cores;
  for (const Cpu& cpu : model.machine.topology.cpus) {
    demands.push_back(demands.back());
    const double first_thread = cpu.kind == 0 ? 1 : slow_core;
    demands.back()[cpu.cluster] += cores.insert(cpu.core).second ? first_thread : sibling;
  }
  const double cluster_limit = between(0.25, 1.5) * (build.fast_cores + build.slow_cores);
  const double memory_limit = std::exp(between(-2.5, 0.5)) * static_cast<double>(cores.size());
  const double sharpness = std::exp(between(1, 4));
  const double contention = std::max(0.0, between(-0.1, 0.15));  // Lost at the full launch.
  model.truth = [=](Choice choice) {
    const Effects& effect = effects.at(choice.variant);
    double demand = 0;
    for (const double cluster : demands.at(choice.workers)) {
      demand += limited(cluster * effect.on_core, cluster_limit, sharpness);
    }
    const double load =
        static_cast<double>(choice.workers) / static_cast<double>(demands.size() - 1);
    return 1e10 * limited(demand, memory_limit * effect.on_memory, sharpness) *
           (1 - contention * load);
  };
  return model;
}

}  // namespace cubeprobe
