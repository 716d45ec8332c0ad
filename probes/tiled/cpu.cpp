// The `tiled` probe: the rate of copying a matrix tile by tile, for several shapes of tile.
#include <map>
#include <random>

#include "kernels/stream/pattern.hpp"
#include "kernels/tiled/copy.hpp"
#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/placement.hpp"
#include "probes/engine/probe.hpp"
#include "probes/support/access.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "probes/support/cpu/stream_fixture.hpp"
#include "probes/support/passes.hpp"
#include "probes/tiled/matrices.hpp"

namespace cubeprobe::probes::tiled {
namespace {

// The output's offset, in floats, in the buffer that holds both matrices.
std::uint64_t out_offset(const Matrices& matrices) {
  return staggered(matrices.each() * sizeof(float)) / sizeof(float);
}

// The correct values of part of an output row.
std::vector<float> expected_in(const Matrices& matrices, std::uint64_t row, IndexRange columns) {
  const Dims& in = matrices.in.shape;
  std::vector<float> values(columns.size(), edge_fill);
  const std::uint64_t end = std::clamp(row < in[0] ? in[1] : 0, columns.begin, columns.end);
  fill_pattern(std::span(values).first(end - columns.begin),
               row * matrices.stride() + columns.begin);
  return values;
}

class TileFixture : public std::enable_shared_from_this<TileFixture> {
 public:
  TileFixture(HostContext& context, const Matrices& matrices, bool exceeds_cache)
      : context_(context),
        matrices_(matrices),
        exceeds_cache_(exceeds_cache),
        buffer_(context.block((out_offset(matrices) + matrices.each()) * sizeof(float))) {
    const std::uint64_t huge_page = touched_together(buffer_) / sizeof(float);
    context.pools().parallel_for(
        split_by_size({0, matrices.each()}, huge_page, huge_page), [&](IndexRange part) {
          std::array<float, 4096> piece{};
          for (std::uint64_t at = part.begin; at < part.end; at += piece.size()) {
            fill_pattern(piece, at);
            buffer_.upload<float>(at,
                                  std::span(piece).first(std::min(piece.size(), part.end - at)));
          }
        });
    poison_output({0, all_rows()});
  }

  Candidate candidate(std::size_t workers, const LoopVariant& variant) {
    // Enough for a launch's own cost not to count. Matrices that may stay in cache are copied
    // whole.
    constexpr Bytes window_for_each_worker = 8 * mib;
    const std::uint64_t rows =
        round_up(divide_up(workers * window_for_each_worker, row_bytes()), matrices_.tile[0]);
    const auto setup = std::make_shared<Setup>(
        Setup{variant, workers, tiled_copy_kernel(variant.isa, variant.stores),
              exceeds_cache_ ? std::min(rows, all_rows()) : all_rows()});
    return {[fixture = shared_from_this(), setup](Seconds about) {
              return fixture->sample(*setup, about);
            },
            [fixture = shared_from_this(), setup] { fixture->verify(*setup); }};
  }

 private:
  struct Setup {
    LoopVariant variant;
    std::size_t workers;
    std::unique_ptr<Kernel> kernel;
    std::uint64_t window_rows;  // What one launch copies: whole rows of tiles.
    // By the window's first row. Binding takes as long as copying a small matrix.
    std::map<std::uint64_t, Launcher> launchers;
  };

  [[nodiscard]] std::uint64_t all_rows() const { return matrices_.out.shape[0]; }
  [[nodiscard]] Bytes row_bytes() const { return matrices_.stride() * sizeof(float); }

  // Windows follow each other down the matrices, so each has left the caches when its turn comes.
  [[nodiscard]] IndexRange next_window(const Setup& setup) const {
    const std::uint64_t top = next_row_ + setup.window_rows > all_rows() ? 0 : next_row_;
    return {top, top + setup.window_rows};
  }

  void copy(Setup& setup, IndexRange rows) {
    next_row_ = rows.end;
    if (const auto bound = setup.launchers.find(rows.begin); bound != setup.launchers.end()) {
      bound->second.launch_unchecked();
      return;
    }
    const Dims& tile = matrices_.tile;
    const std::uint64_t across = matrices_.out.shape[1] / tile[1];
    const IndexRange tiles{rows.begin / tile[0] * across, rows.end / tile[0] * across};
    const std::uint64_t batch = std::clamp<std::uint64_t>(
        tiles.size() / (4 * setup.workers), 1,
        context_.device().properties().grain_bytes / (tile[0] * tile[1] * sizeof(float)));
    Shape shape = one_cube_of(setup.workers);
    shape.cube_count.x = static_cast<std::uint32_t>(divide_up(tiles.size(), batch * setup.workers));
    setup.launchers.try_emplace(rows.begin, context_.device())
        .first->second.input(tensor_map_of(buffer_, 0, matrices_.in, tile, edge_fill))
        .output(tensor_map_of(buffer_, out_offset(matrices_), matrices_.out, tile, edge_fill))
        .scalar(batch)
        .scalar(tiles.begin)
        .scalar(tiles.end)
        .launch(*setup.kernel, shape);
  }

  void poison_output(IndexRange rows) {
    const Bytes start = out_offset(matrices_) * sizeof(float);
    fill_periodic(context_.pools(), buffer_,
                  {start + rows.begin * row_bytes(), start + rows.end * row_bytes()},
                  std::array{poison_byte});
  }

  void check(const Setup& setup, std::uint64_t row, IndexRange columns) const {
    std::vector<float> found(columns.size());
    buffer_.download<float>(out_offset(matrices_) + row * matrices_.stride() + columns.begin,
                            found);
    if (found == expected_in(matrices_, row, columns)) return;
    throw WrongResult("{} on {} copied row {} wrongly", setup.variant.isa.name,
                      counted(setup.workers, "worker"), row);
  }

  // The last window has both edges of the input.
  void verify(Setup& setup) {
    last_ = nullptr;
    const IndexRange window{all_rows() - setup.window_rows, all_rows()};
    poison_output(window);
    copy(setup, window);
    context_.pools().parallel_for(split_by_size(window, 64),
                                  split_by_size({0, matrices_.out.shape[1]}, 4096),
                                  [&](IndexRange rows, IndexRange columns) {
                                    for (std::uint64_t row = rows.begin; row < rows.end; ++row)
                                      check(setup, row, columns);
                                  });
  }

  Sample sample(Setup& setup, Seconds about) {
    // Warm up, or a candidate would pay to write back the last one's dirty lines and not its own.
    const Setup* const last = std::exchange(last_, &setup);
    if (last == nullptr ||
        (exceeds_cache_ ? last->variant.stores != setup.variant.stores : last != &setup)) {
      for (std::uint64_t rows = 0; rows < all_rows() / cache_multiple; rows += setup.window_rows)
        copy(setup, next_window(setup));
    }
    const std::uint64_t row = next_window(setup).begin + random_() % setup.window_rows;
    const std::uint64_t column = random_() % matrices_.out.shape[1];
    buffer_.upload<float>(out_offset(matrices_) + row * matrices_.stride() + column,
                          std::array{poison});
    const double share = static_cast<double>(setup.window_rows) / static_cast<double>(all_rows());
    const Sample sample = time_passes(about, static_cast<double>(matrices_.traffic()) * share,
                                      [&] { copy(setup, next_window(setup)); });
    check(setup, row, {column, column + 1});
    return sample;
  }

  HostContext& context_;
  Matrices matrices_;
  bool exceeds_cache_;
  Buffer& buffer_;
  std::mt19937_64 random_{std::random_device{}()};
  const Setup* last_ = nullptr;
  std::uint64_t next_row_ = 0;
};

Benchmark open_tiles(CpuContext& context, const Matrices& matrices, bool exceeds_cache,
                     std::span<const Isa> isas) {
  const auto fixture = std::make_shared<TileFixture>(context.host(), matrices, exceeds_cache);
  std::vector<LoopVariant> variants;
  for (const Isa& isa : isas) {
    if (isa.has_nontemporal_stores) variants.push_back({.isa = isa, .stores = Stores::nontemporal});
    variants.push_back({.isa = isa, .stores = Stores::ordinary});
  }
  const auto describe = [](const LoopVariant& loop) {
    const bool ordinary = loop.stores == Stores::ordinary;
    return Variant{loop.isa.name + (ordinary ? "" : "/nt"), describe_loop(loop).traits, ordinary};
  };
  return benchmark_of(variants, describe, std::bind_front(&TileFixture::candidate, fixture));
}

}  // namespace

std::vector<Case> cpu_cases(const Scope& scope) {
  const Layout wanted = scope.layout(2);
  std::vector<Case> cases;
  for (const Matrices& matrices : tiled_matrices(wanted, scope.request.size.has_value())) {
    Layout layout = block_layout(scope.machine, scope.caches, matrices.each() * sizeof(float), 2);
    layout.capped = wanted.capped;
    const auto open = [matrices, exceeds = layout.exceeds_cache(),
                       isas = isas_to_search(scope.request)](CpuContext& context) {
      return open_tiles(context, matrices, exceeds, isas);
    };
    cases.push_back({.result = {format_dims(matrices.tile), {ResultKind::memory_sweep}},
                     .unit = "B/s",
                     .layout = layout,
                     .method = Search{.open = on_cpu(open), .pace = Pace::brisk},
                     .effort = 1.5 * effort_of_flushing(scope, halvings(scope.workers).back())});
  }
  return cases;
}

}  // namespace cubeprobe::probes::tiled
