// Prints the seconds that Eigen takes for the sum, max and argmax of a row-major matrix of f32 on
// huge pages: for each, the faster of its matrix and its tensor module.
// Usage: eigen_peer ROWS COLUMNS AXIS
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <unsupported/Eigen/CXX11/Tensor>

#include <fmt/format.h>

#include "lib/devices/cpu/cpu_device.hpp"
#include "lib/devices/cpu/host_buffer.hpp"
#include "lib/topology/affinity.hpp"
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
T* filled(const HostBuffer& buffer) {
  const std::span data(reinterpret_cast<T*>(buffer.data()), buffer.size() / sizeof(T));
  for (std::size_t at = 0; at < data.size(); ++at) {
    const int value = static_cast<int>(at % 251 * 97 % 251) - 125;
    data[at] = static_cast<T>(value == 0 ? 1 : value);
  }
  return data.data();
}

void time_reductions(const std::vector<std::string>& arguments) {
  const Index rows = std::stol(arguments.at(0));
  const Index columns = std::stol(arguments.at(1));
  const bool down = arguments.at(2) == "0";
  const Index outputs = down ? columns : rows;

  const std::array cpus{Cpu{thread_affinity().front()}};
  Pool pool(cpu_ids(cpus), {});
  const CpuDevice device({pool, cpus});
  const HostBuffer input(device, static_cast<Bytes>(rows * columns) * sizeof(float), std::nullopt,
                         Pages::huge);
  const HostBuffer values(device, static_cast<Bytes>(outputs) * sizeof(float), std::nullopt,
                          Pages::huge);
  const HostBuffer indices(device, static_cast<Bytes>(outputs) * sizeof(Index), std::nullopt,
                           Pages::huge);

  const Tensor<float, 2> tensor(filled<float>(input), rows, columns);
  Tensor<float, 1> value_tensor(filled<float>(values), outputs);
  Tensor<Index, 1> index_tensor(filled<Index>(indices), outputs);
  const Eigen::Map<const Matrix> matrix(tensor.data(), rows, columns);
  Eigen::Map<Eigen::RowVectorXf> out(value_tensor.data(), outputs);
  const std::array<Index, 1> axis{down ? 0 : 1};

  const double sum =
      faster([&] { down ? out = matrix.colwise().sum() : out = matrix.rowwise().sum(); },
             [&] { value_tensor = tensor.sum(axis); });
  const double max =
      faster([&] { down ? out = matrix.colwise().maxCoeff() : out = matrix.rowwise().maxCoeff(); },
             [&] { value_tensor = tensor.maximum(axis); });
  const double argmax = faster(
      [&] {
        for (Index at = 0; at < outputs; ++at) {
          down ? matrix.col(at).maxCoeff(&index_tensor(at))
               : matrix.row(at).maxCoeff(&index_tensor(at));
        }
      },
      [&] { index_tensor = tensor.argmax(axis[0]); });
  fmt::print("{} {} {}\n", sum, max, argmax);
}

}  // namespace
}  // namespace cubeprobe

int main(int argc, char** argv) {
  return cubeprobe::run_peer(argc, argv, cubeprobe::time_reductions);
}
