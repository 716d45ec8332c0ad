#include "probes/support/cpu/host_streamer.hpp"

#include "kernels/stream/pattern.hpp"
#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "probes/support/cpu/audit.hpp"

namespace cubeprobe::probes {

HostStreamer::HostStreamer(Arena& arena, const Layout& layout, Access access)
    : arena_(arena),
      access_(std::move(access)),
      arrays_(arena.arrange(layout, access_.sources, access_.in_place)) {
  if (access_.second != nullptr) arena.overwrite_source(arrays_, 1, access_.second);
}

HostStreamer::HostStreamer(std::unique_ptr<Arena> own_arena, const Layout& layout, Access access)
    : HostStreamer(*own_arena, layout, std::move(access)) {
  own_arena_ = std::move(own_arena);
}

std::unique_ptr<Kernel> HostStreamer::kernel_of(const LoopVariant& loop) const {
  return stream_kernel(access_.loop(loop), access_.sources, access_.stores());
}

void HostStreamer::fail(const LoopVariant& loop, std::size_t workers, std::string_view what) const {
  throw WrongResult("{} on {} {}", describe(access_, loop).name, counted(workers, "worker"), what);
}

std::vector<Tally> HostStreamer::stream(const LoopVariant& loop, std::span<const Segment> segments,
                                        Seconds duration, std::uint64_t reach) {
  const Audit audit(arena_, access_, arrays_, segments, reach, random_);
  std::vector<Tally> tallies =
      arena_.launch(*kernel_of(loop), arrays_, segments, duration, access_.scalar);
  if (const auto fault = audit.fault(tallies)) fail(loop, segments.size(), *fault);
  return tallies;
}

void HostStreamer::load(std::span<const Segment> segments) {
  std::vector<Arrays> loaded = arrays_;
  for (Arrays& arrays : loaded) arrays.sources = 1;
  arena_.launch(*stream_kernel(read_loop({supported_isas().front()}), 1, false), loaded, segments,
                no_deadline);
}

void HostStreamer::evict(std::span<const Segment> segments) {
  arena_.launch(*evict_kernel(), arrays_, segments);
}

void HostStreamer::verify(const LoopVariant& loop, std::span<const Segment> segments) {
  if (!access_.stores()) {
    stream(loop, segments, no_deadline, 0);
    return;
  }
  // Reset the destination, or a broken variant would pass on the previous variant's output.
  arena_.launch(access_.in_place ? *fill_kernel(fill_pattern) : *poison_kernel(), arrays_,
                segments);
  // Launch without an Audit, since an in-place update would keep the audit's poison value.
  arena_.launch(*kernel_of(loop), arrays_, segments, no_deadline, access_.scalar);
  for (const Tally& tally : arena_.launch(*check_kernel(access_.reference), arrays_, segments)) {
    if (tally.wrong == 0) continue;
    fail(loop, segments.size(),
         fmt::format("stored {} of {} elements wrongly", tally.wrong, tally.elements));
  }
}

}  // namespace cubeprobe::probes
