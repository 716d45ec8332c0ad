// Runs an access's loops on an arena, and audits every launch.
#pragma once

#include <random>

#include "probes/support/cpu/arena.hpp"
#include "probes/support/cpu/cpu_context.hpp"

namespace cubeprobe::probes {

class HostStreamer final : public Streamer {
 public:
  HostStreamer(Arena& arena, const Layout& layout, Access access);
  HostStreamer(std::unique_ptr<Arena> own_arena, const Layout& layout, Access access);

  std::vector<Tally> stream(const LoopVariant& loop, std::span<const Segment> segments,
                            Seconds duration, std::uint64_t reach) override;
  void load(std::span<const Segment> segments) override;
  void evict(std::span<const Segment> segments) override;
  void verify(const LoopVariant& loop, std::span<const Segment> segments) override;
  [[nodiscard]] Residency residency() const override { return arena_.residency(); }

 private:
  [[nodiscard]] std::unique_ptr<Kernel> kernel_of(const LoopVariant& loop) const;
  [[noreturn]] void fail(const LoopVariant& loop, std::size_t workers, std::string_view what) const;

  std::unique_ptr<Arena> own_arena_;
  Arena& arena_;
  Access access_;
  std::vector<Arrays> arrays_;
  std::minstd_rand random_{std::random_device{}()};
};

}  // namespace cubeprobe::probes
