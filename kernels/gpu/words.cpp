#include "kernels/gpu/words.hpp"

#include <array>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

using Word = std::uint32_t;

std::uint64_t cubes_for_words(const Gpu& gpu, std::uint64_t count) {
  constexpr std::uint64_t words_each = 16;
  return divide_up(count, words_each * gpu.properties().usual_cube_units);
}

std::unique_ptr<Buffer> uploaded(Gpu& gpu, std::span<const Word> words) {
  auto buffer = gpu.allocate(words.size_bytes(), std::nullopt);
  buffer->upload(0, words);
  return buffer;
}

}  // namespace

void fill_words(Gpu& gpu, Stream& stream, Buffer& buffer, std::uint64_t first, std::uint64_t count,
                std::span<const Word> period) {
  const auto source = uploaded(gpu, period);
  const Binding words = array_of<Word>(*source, 0, period.size());
  Launcher(stream)
      .input(words)
      .input(words)
      .output(array_of<Word>(buffer, first, count))
      .launch(gpu_kernel({"words.cl"}, "fill"),
              usual_cubes(gpu.properties(), cubes_for_words(gpu, count)));
  stream.wait();
}

std::optional<std::uint64_t> find_wrong_word(Gpu& gpu, Stream& stream, Buffer& buffer,
                                             const ExpectedWords& expected) {
  const auto source = uploaded(gpu, expected.period);
  std::array<std::uint64_t, 2> found{};
  const auto answer = gpu.allocate(sizeof(found), std::nullopt);
  const Dims& shape = expected.matrix.shape;
  const std::uint64_t cubes_per_row = cubes_for_words(gpu, shape.at(1));
  Launcher(stream)
      .input(array_of<Word>(*source, 0, expected.period.size()))
      .input(tensor_of(buffer, ElementType::u32, 0, expected.matrix))
      .output(array_of<std::uint64_t>(*answer, 0, found.size()))
      .scalar(expected.filled.at(0))
      .scalar(expected.filled.at(1))
      .scalar(std::uint64_t{expected.edge})
      .scalar(cubes_per_row)
      .launch(gpu_kernel({"words.cl"}, "check"),
              usual_cubes(gpu.properties(), shape.at(0) * cubes_per_row));
  stream.wait();
  answer->download<std::uint64_t>(0, found);
  if (found[0] != 1) throw WrongResult("the kernel that checks the output did not reach its end");
  return found[1] == 0 ? std::nullopt : std::optional(found[1] - 1);
}

GpuCall counting_call(Stream& stream, Buffer& counter) {
  GpuCall call(stream, gpu_kernel({"words.cl"}, "count"),
               usual_cubes(stream.device().properties(), 1));
  const Binding word = array_of<std::uint64_t>(counter, 0, 1);
  call.bind().input(word).input(word).output(word);
  return call;
}

}  // namespace cubeprobe
