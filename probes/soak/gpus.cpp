#include "probes/soak/gpus.hpp"

#include <array>
#include <future>

#include "kernels/gpu/chains.hpp"
#include "kernels/gpu/words.hpp"
#include "probes/soak/record.hpp"
#include "probes/support/gpu/stream_fixture.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::probes::soak {
namespace {

// Two arrays, and a copy from one to the other.
class SoakArrays {
 public:
  SoakArrays(GpuContext& context, Bytes each)
      : context_(context),
        words_(each / sizeof(std::uint32_t)),
        source_(context.gpu().allocate(each, std::nullopt)),
        target_(context.gpu().allocate(each, std::nullopt)),
        copy_(stream_call(context.facts(), context.stream(), {.sources = 1, .stores = true}, 0,
                          stream_variants(context.facts()).front(), {words_},
                          {*source_, *source_, *target_})),
        pass_{[this] { copy_(); }, 2 * static_cast<double>(each)} {
    context.warm_up(pass_);
  }

  // Every second pattern is the complement of the one before, so each bit is stored as 0 and as 1.
  void write_next_pattern() {
    complement_ = !complement_;
    for (std::uint32_t& word : period_)
      word = complement_ ? ~word : static_cast<std::uint32_t>(context_.random()());
    fill_words(context_.gpu(), context_.stream(), *source_, 0, words_, period_);
  }

  Sample copy(Seconds about) {
    const std::uint64_t sentinel = context_.random()() % words_;
    const std::uint32_t expected = period_[sentinel % period_.size()];
    std::array word{~expected};
    target_->upload<std::uint32_t>(sentinel, word);
    const Sample sample = context_.time(pass_, about);
    target_->download<std::uint32_t>(sentinel, word);
    if (word[0] != expected) throw WrongResult("word {} was not copied", sentinel);
    return sample;
  }

  void check() const {
    for (const auto& [buffer, name] :
         {std::pair(source_.get(), "source"), {target_.get(), "copy"}}) {
      if (const auto wrong = find_wrong_word(context_.gpu(), context_.stream(), *buffer,
                                             {period_, contiguous({1, words_})}))
        throw WrongResult("word {} of the {} is wrong", *wrong, name);
    }
  }

 private:
  GpuContext& context_;
  std::uint64_t words_;
  std::unique_ptr<Buffer> source_;
  std::unique_ptr<Buffer> target_;
  GpuCall copy_;
  GpuPass pass_;
  std::vector<std::uint32_t> period_ = pattern_period();
  bool complement_ = true;
};

struct GpuRecord {
  Timeline memory;
  Timeline compute;
  Timeline clock;
  Timeline temperature;
  Bytes footprint = 0;
  std::optional<Caution> doubt;
};

class GpuSoak {
 public:
  GpuSoak(const ChosenGpu& gpu, Seconds duration, const std::function<bool()>& stop_requested)
      : gpu_(gpu), duration_(duration), stop_requested_(stop_requested), context_(gpu) {}

  Report run(const Machine& machine, std::optional<Bytes> size) {
    DeviceReport device = describe_gpu(gpu_.facts);
    const Plan plan{.machine = machine, .gpu = gpu_.facts};
    Report report;
    try {
      context_.start(plan, device);
      context_.admit(plan, {});
      alternate(size);
      report.results = results();
    } catch (const Error& error) {
      report.results = results();
      Result& failed = report.results.at(computing_ ? 1 : 0);
      const bool wrong = error.code() == ExitCode::hardware_fault;
      const bool refused =
          error.code() == ExitCode::usage || dynamic_cast<const Withheld*>(&error) != nullptr;
      const Cause cause = refused ? Cause::refused : Cause::device_error;
      fail(failed, wrong ? Cause::wrong_result : cause,
           fmt::format("{}{}", wrong ? "wrong result: " : "", error.what()));
    }
    device.gpu_status = context_.status();
    if (!gpu_.missing) report.devices.push_back(device);
    return report;
  }

 private:
  [[nodiscard]] Seconds elapsed() const { return steady_time() - start_; }
  [[nodiscard]] bool is_over() const { return elapsed() >= duration_ || stop_requested_(); }

  std::vector<Result> results() {
    std::vector all{
        result_over_time({gpu_.facts.id(), "soak", "memory"}, {"bandwidth", "B/s"},
                         ResultKind::memory, record_.memory, {}, "copy"),
        result_over_time({gpu_.facts.id(), "soak", "compute"}, {"rate", "FLOP/s"},
                         ResultKind::compute, record_.compute, {}, "f32"),
        result_over_time({gpu_.facts.id(), "soak", "clock"}, {"clock", "Hz"}, ResultKind::sensor,
                         record_.clock, {}),
        result_over_time({gpu_.facts.id(), "soak", "temperature"}, {"temperature", "°C"},
                         ResultKind::sensor, record_.temperature, {})};
    all.front().footprint_bytes = record_.footprint;
    all.front().exceeds_cache = record_.footprint >= 2 * gib;
    all.back().higher_is_better = false;
    for (Result& result : all) {
      if (!result.figures() && result.description.kind == ResultKind::sensor && !context_.status())
        result.outcome = NoFigure{Cause::withheld, "only NVML reports it"};
      if (!result.figures() || !record_.doubt) continue;
      result.figures()->doubts.add(Doubt::busy);
      result.warnings.push_back(record_.doubt->warning);
    }
    return all;
  }

  // For both arrays.
  [[nodiscard]] Bytes default_size() const {
    const GpuFacts& facts = gpu_.facts;
    // Memory that is shared with the host is needed there too.
    if (facts.shares_host_memory)
      return std::min({facts.memory / 4, 2 * gib, facts.largest_buffer});
    const Bytes taken = context_.gpu().memory_taken();
    if (taken > facts.memory / 2)
      throw Withheld("other work has {} of the GPU's {} of memory", format_size(taken),
                     format_size(facts.memory));
    return std::min((facts.memory - taken) / 5 * 4, 2 * facts.largest_buffer);
  }

  void alternate(std::optional<Bytes> size) {
    const Layout layout = gpu_layout(gpu_.facts, 2, size ? *size : default_size());
    record_.footprint = layout.footprint();
    SoakArrays arrays(context_, layout.shares.front().array_bytes);
    GpuChains chains(context_.gpu(), context_.stream(), ElementType::f32,
                     chain_variants(gpu_.facts).front());
    GpuPass multiply{[&] { chains.launch(); }, chains.operations()};
    context_.warm_up(multiply);
    std::ignore = chains.take_totals();
    do {
      arrays.write_next_pattern();
      run_phase(record_.memory, [&](Seconds about) { return arrays.copy(about); });
      computing_ = true;
      run_phase(record_.compute, [&](Seconds about) {
        const Sample sample = context_.time(multiply, about);
        if (!chains.take_totals()) throw WrongResult("it gave a wrong sum of products");
        return sample;
      });
      computing_ = false;
      if (auto doubt = context_.inspect()) record_.doubt = std::move(doubt);
      const GpuStatus status = context_.status().value_or(GpuStatus{});
      if (status.clock_hz) record_.clock.add(elapsed(), *status.clock_hz);
      if (status.celsius) record_.temperature.add(elapsed(), *status.celsius);
      arrays.check();  // Only now, so that the memory has had to keep its data while it was hot.
    } while (!is_over());
  }

  void run_phase(Timeline& rates, const std::function<Sample(Seconds)>& slice) {
    const Seconds length = std::clamp(duration_ / 200, Seconds(0.02), Seconds(10));
    const Seconds end = elapsed() + length;
    std::vector<Sample> samples;
    do {
      samples.push_back(slice(std::min(length, Seconds(0.2))));
    } while (elapsed() < end && !is_over());
    rates.add(elapsed(), sustained_rate(samples));
  }

  const ChosenGpu& gpu_;
  Seconds duration_;
  const std::function<bool()>& stop_requested_;
  Seconds start_ = steady_time();
  GpuContext context_;
  GpuRecord record_;
  bool computing_ = false;
};

}  // namespace

Report soak_gpus(const Machine& machine, std::span<const ChosenGpu> gpus, Seconds duration,
                 std::optional<Bytes> size, const Progress& progress,
                 const std::function<bool()>& stop_requested) {
  const Seconds start = steady_time();
  std::vector<std::future<Report>> running;
  for (const ChosenGpu& gpu : gpus) {
    const StopSignalsHeld inherited;  // Only the main thread takes Ctrl-C.
    running.push_back(std::async(std::launch::async, [&] {
      return GpuSoak(gpu, duration, stop_requested).run(machine, size);
    }));
  }
  Report report;
  for (std::future<Report>& each : running) {
    while (each.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready)
      progress("loading the GPUs", std::min(1.0, (steady_time() - start) / duration));
    Report part = each.get();
    std::ranges::move(part.devices, std::back_inserter(report.devices));
    std::ranges::move(part.results, std::back_inserter(report.results));
  }
  report.measure_time = steady_time() - start;
  return report;
}

}  // namespace cubeprobe::probes::soak
