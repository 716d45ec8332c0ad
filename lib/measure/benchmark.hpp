// What a probe gives the engine. Sampling, ranking and caching know nothing else about it.
#pragma once

#include <compare>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/base/units.hpp"

namespace cubeprobe {

struct Sample {
  double work = 0;  // Bytes for a rate in B/s; for a result in s, the things that were timed.
  Seconds elapsed{};
  // The workers' total CPU time. Empty if they may idle during an undisturbed sample.
  std::optional<Seconds> cpu_time;
  // The rate of the slowest sort of worker over the mean rate. A loop that gives each worker an
  // equal part of its data runs at this share of the sample's rate.
  double evenness = 1;

  // Only a user's program may fail under one choice and work under another.
  [[nodiscard]] bool failed() const { return work == 0; }
};

inline double rate(const Sample& sample) {
  return sample.work / sample.elapsed.count();
}

// Total work over total time.
inline double sustained_rate(std::span<const Sample> samples) {
  Sample total;
  for (const Sample& sample : samples) {
    total.work += sample.work;
    total.elapsed += sample.elapsed;
  }
  return rate(total);
}

// One way to write a kernel.
struct Variant {
  std::string name;
  // The variant's position on each tuning axis. The search steps along one axis at a time. A
  // variant with no traits, such as a library routine, is on no axis and is always tried.
  std::vector<int> traits;
  bool ordinary_stores = false;
};

// The number of traits that differ. A variant with no traits is at distance 1 from the others.
inline std::size_t distance(const Variant& one, const Variant& other) {
  if (one.traits.size() != other.traits.size()) return 1;
  return std::inner_product(one.traits.begin(), one.traits.end(), other.traits.begin(),
                            std::size_t{0}, std::plus{}, std::not_equal_to{});
}

// A variant on the first `workers` CPUs of the placement order.
struct Choice {
  std::size_t workers = 1;
  std::size_t variant = 0;
  auto operator<=>(const Choice&) const = default;
};

// `run` and `verify` throw WrongResult if the kernel's output is wrong.
struct Candidate {
  std::function<Sample(Seconds about)> run;
  std::function<void()> verify;
};

struct Benchmark {
  std::vector<Variant> variants;  // The search starts from the first.
  std::function<Candidate(Choice)> candidate;
  std::optional<std::size_t> plain_variant;  // The variant most like an untuned program's loop.
  std::vector<Choice> likely;  // What was best for a like benchmark. The search tries these first.
};

}  // namespace cubeprobe
