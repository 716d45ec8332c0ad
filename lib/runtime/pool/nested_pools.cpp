#include "lib/runtime/pool/nested_pools.hpp"

#include "lib/runtime/pool/dealer.hpp"

namespace cubeprobe {

void NestedPools::parallel_for(const Partition& parts,
                               const std::function<void(IndexRange)>& body) const {
  parallel_for(parts, split_evenly({0, 1}, 1), [&](IndexRange part, IndexRange) { body(part); });
}

void NestedPools::parallel_for(const Partition& outer, const Partition& inner,
                               const std::function<void(IndexRange, IndexRange)>& body) const {
  Dealer dealer(cpus_, cpus_.size());
  pool_->run(cpus_.size(), [&](std::size_t worker) {
    dealer.deal(worker, outer.parts * inner.parts, [&](std::uint64_t pair) {
      body(outer[pair / inner.parts], inner[pair % inner.parts]);
    });
  });
}

}  // namespace cubeprobe
