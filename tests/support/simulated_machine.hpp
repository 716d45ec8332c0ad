// Machines that exist only as a rate for each choice, with a clock of their own and seeded noise.
#pragma once

#include <functional>
#include <random>
#include <set>

#include "lib/base/system.hpp"
#include "lib/machine/machine.hpp"
#include "lib/measure/sampler.hpp"

namespace cubeprobe {

struct Jitter {
  double sample = 0;       // Standard deviations, relative.
  double drift = 0;        // It wanders over about a second.
  double interrupted = 0;  // The part of the samples that lose half their rate.
};

class Simulation : Immovable {
 public:
  using Truth = std::function<double(Choice)>;

  Simulation(std::vector<Variant> variants, Truth truth, Jitter noise = {}, std::uint32_t seed = 1);

  // Both refer to the simulation.
  Benchmark benchmark();
  Clock clock();

  Seconds now{};
  double cpu_share = 1;
  std::optional<std::size_t> faulty_variant;
  std::set<Choice> verified;
  std::set<Choice> sampled;

 private:
  Sample run(Choice choice, Seconds about);

  std::vector<Variant> variants_;
  Truth truth_;
  Jitter noise_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  double drift_;
  std::optional<Choice> last_;
};

// A random machine: its cores, clusters and memory each have a limit, and each variant has an
// effect on the cores' and on the memory's.
struct Model {
  Machine machine;
  std::vector<Variant> variants;
  Simulation::Truth truth;
};

Model random_model(std::uint32_t seed);

inline std::vector<Variant> one_variant() {
  return {{"plain", {0}}};
}

}  // namespace cubeprobe
