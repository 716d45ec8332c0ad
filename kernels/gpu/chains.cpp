#include "kernels/gpu/chains.hpp"

#include <numeric>

namespace cubeprobe {
namespace {

// Multiply-adds per unit: under a millisecond on a large GPU. Most GPUs run f64 at a 64th of f32's
// rate. Every total stays below 2^24, so it is exact in f32.
std::uint64_t multiply_adds(ElementType type) {
  return type == ElementType::f32 ? 32768 : 4096;
}

constexpr std::uint64_t steps_a_round = 16;

template <typename T>
void upload_as(Buffer& buffer, std::span<const double> values) {
  buffer.upload<T>(0, std::vector<T>(values.begin(), values.end()));
}

template <typename T>
bool take_all_equal(Buffer& buffer, std::span<const double> of_a_cube) {
  std::vector<T> values(buffer.size() / sizeof(T));
  buffer.download<T>(0, values);
  buffer.upload<T>(0, std::vector<T>(values.size()));
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] != of_a_cube[at % of_a_cube.size()]) return false;
  }
  return true;
}

}  // namespace

GpuKernel chains_kernel(ElementType type, const GpuVariant& variant) {
  return gpu_kernel({"chains.cl"}, "chains", {{"Element", type}},
                    {{"WIDTH", variant.width}, {"CHAINS", variant.unroll}});
}

GpuChains::GpuChains(Gpu& gpu, Stream& stream, ElementType type, const GpuVariant& variant)
    : type_(type),
      units_(std::uint64_t{gpu.facts().multiprocessors} * variant.cubes_per_multiprocessor *
             gpu.properties().usual_cube_units),
      operations_(static_cast<double>(2 * multiply_adds(type) * units_)),
      totals_(gpu.allocate(units_ * element_bytes(type), std::nullopt)),
      call_(stream, chains_kernel(type, variant),
            usual_cubes(gpu.properties(), units_ / gpu.properties().usual_cube_units)) {
  const auto width = static_cast<std::size_t>(variant.width);
  const std::size_t lanes = width * static_cast<std::size_t>(variant.unroll);
  // With a factor and an addend of 1, each step adds 1 to a lane.
  std::vector<double> operands(2 * width + lanes, 1);
  const auto starts = std::span(operands).last(lanes);
  std::iota(starts.begin(), starts.end(), 1);
  const double first =
      std::accumulate(starts.begin(), starts.end(), static_cast<double>(multiply_adds(type)));
  for (std::size_t unit = 0; unit < gpu.properties().usual_cube_units; ++unit) {
    expected_.push_back(first + static_cast<double>(unit * lanes));
  }
  operands_ = gpu.allocate(operands.size() * element_bytes(type), std::nullopt);
  type == ElementType::f32 ? upload_as<float>(*operands_, operands)
                           : upload_as<double>(*operands_, operands);
  const Binding given = tensor_of(*operands_, type, 0, contiguous({operands.size()}));
  call_.bind()
      .input(given)
      .input(given)
      .output(tensor_of(*totals_, type, 0, contiguous({units_})))
      .scalar(multiply_adds(type) / steps_a_round / lanes);
}

bool GpuChains::take_totals() {
  return type_ == ElementType::f32 ? take_all_equal<float>(*totals_, expected_)
                                   : take_all_equal<double>(*totals_, expected_);
}

}  // namespace cubeprobe
