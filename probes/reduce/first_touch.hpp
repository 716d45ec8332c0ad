// Puts a tensor's pages on the NUMA nodes of the workers that will read them.
//
// A page lands where it is first touched. Filling a tensor from end to end suits a reduction along
// rows. One down columns has each worker read a part of every row, or of every matrix.
#pragma once

#include "kernels/reduce/problem.hpp"
#include "lib/runtime/launch/device.hpp"
#include "lib/runtime/pool/nested_pools.hpp"

namespace cubeprobe::probes::reduce {

enum class FirstTouch {
  end_to_end,
  by_columns,  // Each node has a strip of columns, as the unit routine divides the work.
  by_rows,     // Each node has some rows of every matrix, as the cube routine divides the work.
};

// Chooses the order of first touch for a row-major tensor.
FirstTouch first_touch_for(const Problem& problem, std::size_t nodes, Bytes page_bytes);

// Touches the input's pages, at the start of `buffer`, destroying its contents. Returns `buffer`.
Buffer& touch_first(const NestedPools& pools, Buffer& buffer, const Problem& problem,
                    FirstTouch order);

}  // namespace cubeprobe::probes::reduce
