// Prints the seconds that Eigen takes to reduce a stack of row-major matrices of f32, on huge
// pages, down their columns: the faster of its matrix and its tensor module. Usage: eigen_peer OP
// MATRICES ROWS COLUMNS
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <unsupported/Eigen/CXX11/Tensor>

#include <fmt/format.h>

#include "lib/machine/affinity.hpp"
#include "lib/runtime/devices/cpu/cpu_device.hpp"
#include "lib/runtime/devices/cpu/host_buffer.hpp"
#include "timing.hpp"

namespace cubeprobe {
namespace {

using Eigen::Index;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <typename T, int Rank>
using Tensor = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>>;

// One call each shows which is faster.
template <typename One, typename Other>
double faster(One one, Other other) {
  constexpr Seconds span(0.1);
  const auto once = [](auto call) {
    const Seconds start = steady_time();
    call();
    return steady_time() - start;
  };
  const Seconds first = once(one);
  const Seconds second = once(other);
  if (std::min(first, second) > span) return std::min(first, second).count();
  return first < second ? seconds_each(span, 1, one) : seconds_each(span, 1, other);
}

// With what cubeprobe reduces, since the speed of an argmax depends on it.
template <typename T>
T* filled(const HostBuffer& buffer, bool signs = false) {
  const std::span data(reinterpret_cast<T*>(buffer.data()), buffer.size() / sizeof(T));
  for (std::size_t at = 0; at < data.size(); ++at) {
    const int value = static_cast<int>(at % 251 * 97 % 251) - 125;
    const int sign = value < 0 ? -1 : 1;
    data[at] = static_cast<T>(signs || value == 0 ? sign : value);
  }
  return data.data();
}

// `lines` is a matrix's rowwise() or colwise(), and `magnitudes` the same of its absolute values.
template <typename Lines, typename Magnitudes>
void reduce_lines(const std::string& op, const Lines& lines, const Magnitudes& magnitudes,
                  Eigen::Map<Eigen::RowVectorXf> out) {
  if (op == "sum") out = lines.sum();
  if (op == "product") out = lines.prod();
  if (op == "mean") out = lines.mean();
  if (op == "min") out = lines.minCoeff();
  if (op == "max") out = lines.maxCoeff();
  if (op == "max-abs") out = magnitudes.maxCoeff();
}

void reduce_matrices(const std::string& op, const Tensor<float, 3>& stack, float* values,
                     Index* indices) {
  const Index matrices = stack.dimension(0);
  const Index rows = stack.dimension(1);
  const Index columns = stack.dimension(2);
  const auto pick = [least = op == "argmin"](const auto& line, Index* index) {
    least ? line.minCoeff(index) : line.maxCoeff(index);
  };
  const bool picks = op.starts_with("arg");
  if (columns == 1) {
    const Eigen::Map<const Matrix> matrix(stack.data(), matrices, rows);
    if (!picks) reduce_lines(op, matrix.rowwise(), matrix.cwiseAbs().rowwise(), {values, matrices});
    for (Index at = 0; picks && at < matrices; ++at) pick(matrix.row(at), indices + at);
    return;
  }
  for (Index each = 0; each < matrices; ++each, values += columns, indices += columns) {
    const Eigen::Map<const Matrix> matrix(stack.data() + each * rows * columns, rows, columns);
    if (!picks) reduce_lines(op, matrix.colwise(), matrix.cwiseAbs().colwise(), {values, columns});
    for (Index at = 0; picks && at < columns; ++at) pick(matrix.col(at), indices + at);
  }
}

// The tensor module is fastest when it has no axis of one element.
// NOLINTBEGIN(readability-non-const-parameter): the outputs are written through maps.
template <int Rank>
void reduce_tensor(const std::string& op, const Tensor<float, Rank>& tensor, Index axis,
                   float* values, Index* indices) {
  std::array<Index, Rank - 1> kept{};
  for (Index at = 0; at + 1 < Rank; ++at)
    kept.at(static_cast<std::size_t>(at)) = tensor.dimension(at < axis ? at : at + 1);
  Tensor<float, Rank - 1> out(values, kept);
  Tensor<Index, Rank - 1> places(indices, kept);
  const std::array axes{axis};
  if (op == "sum") out = tensor.sum(axes);
  if (op == "product") out = tensor.prod(axes);
  if (op == "mean") out = tensor.mean(axes);
  if (op == "min") out = tensor.minimum(axes);
  if (op == "max") out = tensor.maximum(axes);
  if (op == "max-abs") out = tensor.abs().maximum(axes);
  if (op == "argmin") places = tensor.argmin(axis);
  if (op == "argmax") places = tensor.argmax(axis);
}
// NOLINTEND(readability-non-const-parameter)

void time_reductions(const std::vector<std::string>& arguments) {
  const std::string& op = arguments.at(0);
  const Index matrices = std::stol(arguments.at(1));
  const Index rows = std::stol(arguments.at(2));
  const Index columns = std::stol(arguments.at(3));
  const auto outputs = static_cast<Bytes>(matrices * columns);

  const std::array cpus{Cpu{thread_affinity().front()}};
  Pool pool(cpu_ids(cpus), {});
  const CpuDevice device({pool, cpus});
  const HostBuffer input(device, outputs * static_cast<Bytes>(rows) * sizeof(float), std::nullopt,
                         Pages::huge);
  const HostBuffer output(device, outputs * sizeof(Index), std::nullopt, Pages::huge);
  auto* const data = filled<float>(input, op == "product");
  auto* const indices = filled<Index>(output);
  auto* const values = filled<float>(output);

  const Tensor<float, 3> stack(data, matrices, rows, columns);
  const auto as_tensor = [&] {
    if (columns == 1) {
      reduce_tensor<2>(op, {data, matrices, rows}, 1, values, indices);
    } else if (matrices == 1) {
      reduce_tensor<2>(op, {data, rows, columns}, 0, values, indices);
    } else {
      reduce_tensor(op, stack, 1, values, indices);
    }
  };
  fmt::print("{}\n", faster([&] { reduce_matrices(op, stack, values, indices); }, as_tensor));
}

}  // namespace
}  // namespace cubeprobe

int main(int argc, char** argv) {
  return cubeprobe::run_peer(argc, argv, cubeprobe::time_reductions);
}
