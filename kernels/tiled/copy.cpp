// clang-format off
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tiled/copy.cpp"
#endif
#include <hwy/foreach_target.h>
#include "kernels/stream/walk-inl.hpp"
// clang-format on

#include "kernels/tiled/copy.hpp"

#include <algorithm>

#include "lib/runtime/devices/cpu/cpu_kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

// Tiles that lie side by side, each copied whole before the next. Rows are whole, aligned lines.
struct TileRun {
  float* out = nullptr;
  const float* in = nullptr;
  std::uint64_t out_stride = 0;
  std::uint64_t in_stride = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t tiles = 0;
};

template <Stores Kind>
HWY_NOINLINE void copy_tiles(const TileRun& run) {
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

template <typename Float>
struct StridedRows {
  Float* data;
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t stride;
  const Tiling& tiling;
};

template <typename Float, typename Byte>
StridedRows<Float> strided_rows_of(const TensorView<Byte>& view) {
  const auto& [data, binding, record] = view;
  if (!binding.tiling || record.rank() != 2 || record.stride(1) != 1 ||
      (binding.offset | record.stride(0) | binding.tiling->tile[1]) % line_floats != 0) {
    throw LaunchError("a tiled copy needs tensor maps of matrices whose rows are whole lines");
  }
  return {view.template elements<float>().data(), record.shape(0), record.shape(1),
          record.stride(0), *binding.tiling};
}

// Copies what the input has of these rows and columns, and fills the rest.
void copy_edge(const StridedRows<float>& out, const StridedRows<const float>& in, IndexRange rows,
               IndexRange columns) {
  const std::uint64_t end = std::min(columns.end, out.columns);
  for (std::uint64_t row = rows.begin; row < rows.end; ++row) {
    const std::uint64_t inside = std::clamp(row < in.rows ? in.columns : 0, columns.begin, end);
    float* const to = out.data + row * out.stride;
    for (std::uint64_t at = columns.begin; at < inside; ++at)
      to[at] = in.data[row * in.stride + at];
    std::fill(to + inside, to + end, in.tiling.fill<float>());
  }
}

void copy_by_tiles(const Unit& unit, void (*loop)(const TileRun&)) {
  const auto in = strided_rows_of<const float>(unit.input_tensor(0));
  const auto out = strided_rows_of<float>(unit.output_tensor(0));
  if (in.tiling.tile != out.tiling.tile) throw LaunchError("the tensor maps' tiles differ");
  const std::uint64_t height = out.tiling.tile[0];
  const std::uint64_t width = out.tiling.tile[1];
  const std::uint64_t per_band = divide_up(out.columns, width);
  const std::uint64_t whole_per_band = std::min(in.columns, out.columns) / width;
  const auto batch = unit.scalar<std::uint64_t>(0);
  std::uint64_t tile =
      unit.scalar<std::uint64_t>(1) + (unit.cube() * unit.cube_units() + unit.index()) * batch;
  const std::uint64_t end = std::min(
      {tile + batch, unit.scalar<std::uint64_t>(2), divide_up(out.rows, height) * per_band});
  while (tile < end) {
    const std::uint64_t top = tile / per_band * height;
    const IndexRange rows{top, std::min(top + height, out.rows)};
    const std::uint64_t along = tile % per_band;
    const std::uint64_t left = along * width;
    if (along >= whole_per_band) {
      copy_edge(out, in, rows, {left, left + width});
      ++tile;
      continue;
    }
    const std::uint64_t tiles = std::min(whole_per_band - along, end - tile);
    const std::uint64_t inside = std::clamp(in.rows, rows.begin, rows.end);
    if (inside > top) {
      loop({out.data + top * out.stride + left, in.data + top * in.stride + left, out.stride,
            in.stride, inside - top, width, tiles});
    }
    copy_edge(out, in, {inside, rows.end}, {left, left + tiles * width});
    tile += tiles;
  }
}

void copy_with(const Unit& unit, Stores stores) {
  if constexpr (streams_past_cache(HWY_TARGET)) {
    if (stores == Stores::nontemporal) {
      copy_by_tiles(unit, copy_tiles<Stores::nontemporal>);
      return;
    }
  }
  if (stores != Stores::ordinary) throw LaunchError("this ISA can't copy tiles with those stores");
  copy_by_tiles(unit, copy_tiles<Stores::ordinary>);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(copy_with);

std::unique_ptr<Kernel> tiled_copy_kernel(const Isa& isa, Stores stores) {
  const auto copy = HWY_DISPATCH_TABLE(copy_with)[dispatch_index(isa)];
  return std::make_unique<CpuKernel>(Placement::pinned,
                                     [copy, stores](const Unit& unit) { copy(unit, stores); });
}

}  // namespace cubeprobe
#endif
