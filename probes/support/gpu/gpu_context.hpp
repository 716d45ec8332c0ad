// The GPU and the stream that a sweep's cases use in turn, and how they take a sample.
#pragma once

#include <functional>
#include <random>

#include "kernels/gpu/stream.hpp"
#include "lib/measure/benchmark.hpp"
#include "lib/runtime/devices/gpu_monitor.hpp"
#include "lib/runtime/devices/gpus.hpp"
#include "probes/engine/probe.hpp"
#include "probes/engine/target.hpp"
#include "probes/support/gpu/near_gpu.hpp"

namespace cubeprobe::probes {

// Work of a fixed size, which is timed in whole launches.
struct GpuPass {
  std::function<void()> launch;
  double work = 0;
  Seconds each{};  // The time of one launch in the last sample.
};

class GpuContext final : public Target {
 public:
  explicit GpuContext(ChosenGpu chosen) : chosen_(std::move(chosen)), monitor_(chosen_.facts) {}

  // If the GPU is missing or won't open, `admit` fails every case.
  Plan start(const Plan& plan, DeviceReport& device) override;
  void admit(const Plan& plan, const Case& what) override;
  std::optional<Caution> inspect() override;
  [[nodiscard]] Seconds compile_time() const override { return gpu_->compile_time(); }
  [[nodiscard]] Activity activity(const Plan& plan, const Step& step) const override;

  [[nodiscard]] Gpu& gpu() const { return *gpu_; }
  [[nodiscard]] const GpuFacts& facts() const { return gpu_->facts(); }
  [[nodiscard]] GpuStream& stream() const { return *stream_; }
  [[nodiscard]] std::mt19937_64& random() { return random_; }

  [[nodiscard]] const Machine& machine() const { return machine_; }
  // What was seen of the GPU, with its counts of errors as they are now.
  const std::optional<GpuStatus>& status();
  // This context's GPU, or another that the current case also uses and `inspect` then covers.
  std::shared_ptr<Gpu> share(const GpuFacts& gpu);

  // Runs a short pass once, to warm the caches, and waits. False if the pass is too long to need
  // it. Call it before marking the outputs, so that only the timed passes can satisfy the check.
  bool warm_up(const GpuPass& pass);
  // Launches the pass an odd number of times, for roughly `about`. Waits, and times the launches by
  // the device's clock.
  Sample time(GpuPass& pass, Seconds about);

 private:
  ChosenGpu chosen_;
  GpuMonitor monitor_;
  Seconds next_look_{};
  Machine machine_;
  std::optional<NearGpu> near_;
  std::shared_ptr<Gpu> gpu_;
  std::vector<std::pair<std::shared_ptr<Gpu>, GpuMonitor>> others_;
  std::unique_ptr<GpuStream> stream_;
  std::mt19937_64 random_{std::random_device{}()};
};

template <typename Open>
auto on_gpu(Open open) {
  return opener_for<GpuContext>(std::move(open));
}

inline constexpr const char* gpu_legend =
    "GPU variants: w4 = loads of 4 elements, u8 = 8 loads at a time, n8 = 8 chains, c16 = 16 cubes "
    "for each multiprocessor.";

// A case's `effort` for passes through `layout`, which are slow if the device is really the CPU.
double gpu_effort(const GpuFacts& gpu, const Layout& layout);

// The bits of one period of the test pattern, from index `first`. Its length is prime, so an
// address that is wrong by a power of two finds different data.
std::vector<std::uint32_t> pattern_period(std::uint64_t first = 0,
                                          void (*fill)(std::span<float>, std::uint64_t) = nullptr);
// A NaN, which no correct output can be.
inline constexpr std::uint32_t poison_word = 0x7fffffff;

// The load widths to search, in elements, with the likeliest winner first.
std::vector<int> load_widths(const GpuFacts& gpu);
std::vector<GpuVariant> chain_variants(const GpuFacts& gpu);
// Names a variant like "w4/u8/c16". The calibration cache stores this name.
Variant describe_gpu_variant(const GpuVariant& variant, char unroll_letter = 'u');

// A benchmark with a single variant, whose `run` checks its own result in every sample.
Benchmark only_candidate(std::string variant, const std::function<Sample(Seconds)>& run);

// A benchmark whose candidates are made by `fixture`, and keep it alive.
template <typename Fixture>
Benchmark gpu_benchmark(const std::shared_ptr<Fixture>& fixture,
                        const std::vector<GpuVariant>& variants, char unroll_letter = 'u') {
  return benchmark_of(
      variants, [&](const GpuVariant& each) { return describe_gpu_variant(each, unroll_letter); },
      [fixture](std::size_t, const GpuVariant& each) { return fixture->candidate(each); });
}

}  // namespace cubeprobe::probes
