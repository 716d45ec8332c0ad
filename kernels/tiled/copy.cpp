#include "kernels/tiled/copy.hpp"

#include <algorithm>

#include "kernels/tiled/tile.hpp"
#include "lib/runtime/devices/cpu/cpu_kernel.hpp"

namespace cubeprobe {
namespace {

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

void copy_by_tiles(const Unit& unit, TileLoop loop) {
  const auto in = strided_rows_of<const float>(unit.input_tensor(0));
  const auto out = strided_rows_of<float>(unit.output_tensor(0));
  if (in.tiling.tile != out.tiling.tile) throw LaunchError("the tensor maps' tiles differ");
  const std::uint64_t height = out.tiling.tile[0];
  const std::uint64_t width = out.tiling.tile[1];
  const std::uint64_t per_band = divide_up(out.columns, width);
  const std::uint64_t whole_per_band = std::min(in.columns, out.columns) / width;
  const auto batch = unit.scalar<std::uint64_t>(0);
  std::uint64_t tile = (unit.cube() * unit.cube_units() + unit.index()) * batch;
  const std::uint64_t end = std::min(tile + batch, divide_up(out.rows, height) * per_band);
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

}  // namespace

std::unique_ptr<Kernel> tiled_copy_kernel(const Isa& isa, Stores stores) {
  return std::make_unique<CpuKernel>(
      Placement::pinned,
      [loop = tile_loop(isa, stores)](const Unit& unit) { copy_by_tiles(unit, loop); });
}

}  // namespace cubeprobe
