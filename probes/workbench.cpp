#include "probes/workbench.hpp"

namespace cubeprobe {

Workbench::Workbench(Pool& pool, std::span<const Cpu> cpus, std::vector<Layout> layouts)
    : pools_(pool, cpus), device_(pools_), layouts_(std::move(layouts)) {
  std::erase_if(layouts_, [](const Layout& layout) { return !layout.in_arena; });
}

Arena& Workbench::arena() {
  block_.reset();
  if (!arena_) arena_ = std::make_unique<Arena>(device_, layouts_);
  return *arena_;
}

Buffer& Workbench::block(Bytes size) {
  arena_.reset();
  // In a guest, first touch takes longer than a search. Cases of about one size can share theirs.
  if (block_ && block_->size() >= size && block_->size() - size <= size / 8) return *block_;
  block_.reset();
  block_ = device_.allocate(size, std::nullopt);
  return *block_;
}

void Workbench::release() {
  arena_.reset();
  block_.reset();
}

Residency Workbench::residency() const {
  if (arena_) return arena_->residency();
  return block_ ? block_->residency() : Residency{};
}

}  // namespace cubeprobe
