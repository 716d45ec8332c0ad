// A soak of a GPU: verified copies between two arrays, and multiply-adds.
#include <array>

#include "kernels/gpu/chains.hpp"
#include "kernels/gpu/words.hpp"
#include "probes/soak/soak.hpp"
#include "probes/support/gpu/stream_fixture.hpp"

namespace cubeprobe::probes::soak {
namespace {

// Two arrays, and a copy from one to the other.
class SoakArrays : Immovable {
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
    write_next_pattern();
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

// The two arrays, of `size` together or else of most of the memory that other work hasn't `taken`.
Layout soaked_layout(const GpuFacts& gpu, std::optional<Bytes> size, Bytes taken) {
  if (size) return gpu_layout(gpu, 2, size);
  // Memory that is shared with the host is needed there too.
  if (gpu.shares_host_memory)
    return gpu_layout(gpu, 2, std::min({gpu.memory / 4, 2 * gib, gpu.largest_buffer}));
  if (taken > gpu.memory / 2) {
    throw Refused("other work has {} of the GPU's {} of memory", format_size(taken),
                  format_size(gpu.memory));
  }
  return gpu_layout(gpu, 2, std::min((gpu.memory - taken) / 5 * 4, 2 * gpu.largest_buffer));
}

Phase copying(GpuContext& context, std::optional<Bytes> size) {
  const Layout layout = soaked_layout(context.facts(), size, context.gpu().memory_taken());
  const auto arrays = std::make_shared<SoakArrays>(context, layout.shares.front().array_bytes);
  // The check comes last, so that the memory has had to keep its data while the GPU was hot.
  const auto end_round = [arrays] {
    arrays->check();
    arrays->write_next_pattern();
  };
  const auto complete = [layout](Result& result) {
    result.footprint_bytes = layout.footprint();
    result.exceeds_cache = layout.exceeds_cache();
  };
  return {"copy", [arrays](Seconds about) { return arrays->copy(about); }, end_round, complete};
}

Phase multiplying(GpuContext& context) {
  const auto chains = std::make_shared<GpuChains>(context.gpu(), context.stream(), ElementType::f32,
                                                  chain_variants(context.facts()).front());
  GpuPass pass{[chains] { chains->launch(); }, chains->operations()};
  context.warm_up(pass);
  std::ignore = chains->take_totals();
  return {"f32", [&context, chains, pass](Seconds about) mutable {
            const Sample sample = context.time(pass, about);
            if (!chains->take_totals()) throw WrongResult("it gave a wrong sum of products");
            return sample;
          }};
}

Sensor nvml_sensor(GpuContext& context, std::optional<double> GpuStatus::* reading) {
  return {[&context, reading] { return context.status().value_or(GpuStatus{}).*reading; },
          "only NVML reports it"};
}

}  // namespace

std::vector<Case> gpu_cases(const GpuScope& scope) {
  Case what = soak_case();
  what.layout = soaked_layout(scope.gpu, scope.request.size, 0);
  what.method = Timeline{on_gpu([size = scope.request.size](GpuContext& context) {
    return OpenedTimeline{.phases = {copying(context, size), multiplying(context)},
                          .sensors = {nvml_sensor(context, &GpuStatus::clock_hz),
                                      nvml_sensor(context, &GpuStatus::celsius)}};
  })};
  return {what};
}

}  // namespace cubeprobe::probes::soak
