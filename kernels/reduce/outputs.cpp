// Stores a fold's results as outputs.
// clang-format off
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/outputs.cpp"
#endif
#include <hwy/foreach_target.h>
#include "kernels/stream/walk-inl.hpp"
// clang-format on

#include "kernels/reduce/fold.hpp"
#include "lib/base/units.hpp"

HWY_BEFORE_NAMESPACE();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

template <Conversion How>
struct Converter {
  using Out = std::conditional_t<How == Conversion::widen, std::uint64_t, std::uint32_t>;

  template <typename D>
  HWY_INLINE static hn::Vec<D> load(D d, const std::uint32_t* words,
                                    [[maybe_unused]] float divisor) {
    const auto loaded = hn::LoadU(hn::Rebind<std::uint32_t, D>(), words);
    if constexpr (How == Conversion::widen) {
      return hn::PromoteTo(d, loaded);
    } else if constexpr (How == Conversion::divide) {
      const hn::Rebind<float, D> floats;
      return hn::BitCast(d, hn::Div(hn::BitCast(floats, loaded), hn::Set(floats, divisor)));
    } else {
      return loaded;
    }
  }

  template <Stores Kind>
  static void write(const std::uint32_t* words, std::size_t count, float divisor,
                    std::byte* outputs) {
    const hn::CappedTag<Out, 64 / sizeof(Out)> d;
    const hn::CappedTag<Out, 1> one;
    auto* const out = reinterpret_cast<Out*>(outputs);
    std::size_t at = 0;
    for (; at < count && std::bit_cast<std::uintptr_t>(out + at) % 64 != 0; ++at)
      out[at] = hn::GetLane(load(one, words + at, divisor));
    // Whole lines only: a line that gets both kinds of store goes to memory and back.
    for (const std::size_t end = at + round_down(count - at, 64 / sizeof(Out)); at < end;
         at += hn::Lanes(d)) {
      const auto vector = load(d, words + at, divisor);
      Kind == Stores::nontemporal ? hn::Stream(vector, d, out + at)
                                  : hn::Store(vector, d, out + at);
    }
    for (; at < count; ++at) out[at] = hn::GetLane(load(one, words + at, divisor));
  }

  static WordWriter with(Stores stores) {
    if constexpr (streams_past_cache(HWY_TARGET)) {
      if (stores == Stores::nontemporal) return write<Stores::nontemporal>;
    }
    return write<Stores::ordinary>;
  }
};

WordWriter select_writer(Stores stores, Conversion conversion) {
  using enum Conversion;
  return std::array{Converter<none>::with, Converter<widen>::with, Converter<divide>::with}.at(
      static_cast<std::size_t>(conversion))(stores);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(select_writer);

void flush_written_words() {
  hwy::FlushStream();
}

WordWriter word_writer(const Isa& isa, Stores stores, Conversion conversion) {
  return HWY_DISPATCH_TABLE(select_writer)[dispatch_index(isa)](stores, conversion);
}

}  // namespace cubeprobe
#endif
