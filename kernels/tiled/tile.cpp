// clang-format off
#include "kernels/highway.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tiled/tile.cpp"
#include <hwy/foreach_target.h>
#include "kernels/stream/walk-inl.hpp"
// clang-format on

#include "kernels/tiled/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

template <Stores Kind>
void copy_tiles(const TileRun& run) {
  const auto [out, in, out_stride, in_stride, rows, columns, tiles] = run;
  const Floats d;
  for (std::size_t left = 0; left < tiles * columns; left += columns) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t at = left; at < left + columns; at += hn::Lanes(d)) {
        store_as<Kind>(hn::Load(d, in + row * in_stride + at), out + row * out_stride + at);
      }
    }
  }
  if constexpr (Kind == Stores::nontemporal) hwy::FlushStream();
}

TileLoop select_tiles(Stores stores) {
  if constexpr (streams_past_cache(HWY_TARGET)) {
    if (stores == Stores::nontemporal) return copy_tiles<Stores::nontemporal>;
  }
  return stores == Stores::ordinary ? copy_tiles<Stores::ordinary> : nullptr;
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(select_tiles);

TileLoop tile_loop(const Isa& isa, Stores stores) {
  return HWY_DISPATCH_TABLE(select_tiles)[dispatch_index(isa)](stores);
}

}  // namespace cubeprobe
#endif
