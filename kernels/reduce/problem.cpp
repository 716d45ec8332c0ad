#include "kernels/reduce/problem.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

Dims without(Dims dims, std::size_t axis) {
  dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis));
  return dims;
}

struct OutputDim {
  std::uint64_t extent = 1;
  std::uint64_t input_stride = 0;
  std::uint64_t output_stride = 1;
};

std::vector<OutputDim> merged_output_dims(const Problem& problem) {
  const TensorLayout output = contiguous(without(problem.input.shape, problem.axis));
  const Dims strides = without(problem.input.strides, problem.axis);
  std::vector<OutputDim> dims;
  for (std::size_t index = 0; index < strides.size(); ++index) {
    OutputDim dim{output.shape[index], strides[index], output.strides[index]};
    if (dim.extent == 1) continue;
    if (!dims.empty() && dims.back().input_stride == dim.extent * dim.input_stride) {
      dim.extent *= dims.back().extent;
      dims.pop_back();
    }
    dims.push_back(dim);
  }
  if (dims.empty()) dims.emplace_back();
  return dims;
}

}  // namespace

std::uint64_t Problem::outputs() const {
  return element_count(without(input.shape, axis)).value_or(0);
}

void validate(const Problem& problem) {
  const auto& [shape, strides] = problem.input;
  if (shape.empty() || shape.size() != strides.size()) {
    throw UsageError("a tensor needs at least one extent, and a stride for each");
  }
  if (problem.axis >= shape.size()) {
    throw UsageError("axis {} is out of range: {} has {}, counted from 0", problem.axis,
                     format_dims(shape), counted(shape.size(), "dimension"));
  }
  if (!element_count(shape) || !element_count(without(shape, problem.axis)) ||
      !extent_of(problem.input)) {
    throw UsageError("a tensor of {} overflows 64 bits", format_dims(shape));
  }
  if (std::ranges::count(reducible_types, problem.type) == 0) {
    throw UsageError("{} can't be reduced", name_of(problem.type));
  }
  if (problem.length() == 0 && picks(problem.op)) {
    throw UsageError("{} has no answer along an empty axis", name_of(problem.op));
  }
}

Geometry geometry_of(const Problem& problem) {
  std::vector<OutputDim> dims = merged_output_dims(problem);
  const std::uint64_t length = problem.length();
  const std::uint64_t stride = length > 1 ? problem.input.strides[problem.axis] : 1;
  const auto dense = std::ranges::find(dims, 1U, &OutputDim::input_stride);

  Geometry geometry{Vectorization::parallel};
  if (dense != dims.end() && (stride != 1 || length <= 1)) {
    geometry.vectorization = Vectorization::perpendicular;
    std::rotate(dense, dense + 1, dims.end());
  } else if (stride != 1) {
    geometry.vectorization = Vectorization::none;
  }
  for (const OutputDim& dim : dims) {
    geometry.output.shape.push_back(dim.extent);
    geometry.output.strides.push_back(dim.output_stride);
    geometry.input.shape.push_back(dim.extent);
    geometry.input.strides.push_back(dim.input_stride);
  }
  geometry.input.shape.push_back(length);
  geometry.input.strides.push_back(stride);
  return geometry;
}

}  // namespace cubeprobe
