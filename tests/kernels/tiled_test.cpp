#include <numeric>
#include <random>

#include "kernels/tiled/copy.hpp"
#include "lib/runtime/launch/launcher.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

TEST_CASE(
    "a copy by tiles fills past the input's edge and stops at the output's, on every target") {
  const std::uint32_t seed = GENERATE(range(0U, 40U));
  std::minstd_rand random(seed);
  constexpr std::uint64_t stride = 112;
  constexpr std::uint64_t each = 50 * stride;
  const Dims tile{1 + random() % 20, 16 * (1 + random() % 3)};
  const TensorLayout in{{1 + random() % 50, 1 + random() % 100}, {stride, 1}};
  const TensorLayout out{{1 + random() % 50, 1 + random() % 100}, {stride, 1}};
  std::vector<float> before(2 * each);
  std::iota(before.begin(), before.end(), 1.0F);
  std::vector<float> expected = before;
  for (std::uint64_t at = 0; at < each; ++at) {
    const auto inside = [&](const TensorLayout& layout) {
      return at / stride < layout.shape[0] && at % stride < layout.shape[1];
    };
    if (inside(out)) expected[each + at] = inside(in) ? before[at] : -7;
  }

  TestCpu cpu(2);
  const auto buffer = cpu.device.allocate(before.size() * sizeof(float), std::nullopt);
  const std::uint64_t batch = 1 + random() % 5;
  const std::uint64_t tiles = divide_up(out.shape[0], tile[0]) * divide_up(out.shape[1], tile[1]);
  for (const Isa& isa : supported_isas()) {
    for (const Stores stores : {Stores::ordinary, Stores::nontemporal}) {
      if (stores == Stores::nontemporal && !isa.has_nontemporal_stores) continue;
      buffer->upload<float>(0, before);
      const std::uint64_t middle = seed % (tiles + 1);
      for (const IndexRange part : {IndexRange{middle, tiles}, IndexRange{0, middle}}) {
        Launcher(cpu.device)
            .input(tensor_map_of(*buffer, 0, in, tile, -7.0F))
            .output(tensor_map_of(*buffer, each, out, tile, 0.0F))
            .scalar(batch)
            .scalar(part.begin)
            .scalar(part.end)
            .launch(*tiled_copy_kernel(isa, stores),
                    {{2}, {static_cast<std::uint32_t>(divide_up(tiles, 2 * batch))}});
      }
      std::vector<float> after(before.size());
      buffer->download<float>(0, after);
      CAPTURE(seed, isa.name, stores);
      CHECK((after == expected));
    }
  }
}

}  // namespace
}  // namespace cubeprobe
