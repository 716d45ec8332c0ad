#include "probes/support/cpu/arena.hpp"

#include <algorithm>

#include "kernels/stream/pattern.hpp"

namespace cubeprobe::probes {
namespace {

std::uint64_t stride_of(const Share& share) {
  return staggered(share.array_bytes) / sizeof(float);
}

std::uint64_t floats_in(const Buffer& buffer) {
  return buffer.size() / sizeof(float);
}

}  // namespace

Arena::Arena(CpuDevice& device, std::span<const Layout> layouts)
    : device_(device),
      segment_plan_(device.cpus(), layouts.front().shares),
      stopwatch_(device,
                 (1 + layouts.front().shares.size() + device.cpus().size()) * cursor_words) {
  const std::span<const Cpu> cpus = device.cpus();
  const std::vector<Share>& nodes = layouts.front().shares;
  for (std::size_t worker = 0; worker < cpus.size(); ++worker) {
    if (std::ranges::count(nodes, cpus[worker].node, &Share::node) > 0) fillers_.push_back(worker);
  }
  if (fillers_.empty()) fillers_ = first_workers(cpus.size());
  std::vector<std::uint64_t> ends(nodes.size());
  for (std::size_t share = 0; share < nodes.size(); ++share) {
    for (const Layout& layout : layouts) {
      ends[share] = std::max(ends[share], layout.arrays * stride_of(layout.shares[share]));
    }
    shares_.push_back({device.allocate(ends[share] * sizeof(float), nodes[share].node)});
  }
  segments_ = device.allocate(cpus.size() * sizeof(Segment), std::nullopt);
  fill_up_to(ends);
}

void Arena::fill_up_to(std::span<const std::uint64_t> ends) {
  std::vector<Arrays> whole;
  for (const Memory& share : shares_) {
    whole.push_back({.length = floats_in(*share.buffer), .destination = 0});
  }
  std::vector<Segment> segments = segment_plan_.shared(whole, fillers_);
  for (Segment& segment : segments) {
    segment.begin = shares_[segment.share].intact;
    segment.length = std::max(ends[segment.share], segment.begin) - segment.begin;
  }
  launch(*fill_kernel(fill_pattern), whole, segment_plan_.divided(segments));
  for (std::size_t share = 0; share < shares_.size(); ++share) {
    shares_[share].intact = std::max(shares_[share].intact, ends[share]);
  }
}

std::vector<Arrays> Arena::arrange(const Layout& layout, unsigned sources, bool in_place) {
  std::vector<Arrays> placed = source_arrays(layout, sources);
  std::vector<std::uint64_t> source_ends;
  for (const Arrays& arrays : placed) source_ends.push_back(sources * arrays.stride);
  fill_up_to(source_ends);
  for (std::size_t share = 0; share < placed.size() && (in_place || layout.arrays > sources);
       ++share) {
    // The destination goes at the buffer's end, where no case of the default size has a source.
    const std::uint64_t stride = placed[share].stride;
    const std::uint64_t destination =
        in_place ? 0 : round_down(floats_in(buffer(share)), stride) - stride;
    placed[share].destination = destination;
    placed[share].in_place = in_place;
    shares_[share].intact = std::min(shares_[share].intact, destination);
  }
  return placed;
}

void Arena::overwrite_source(std::span<const Arrays> arrays, unsigned source, Filler fill) {
  std::vector<Arrays> targets;
  for (const Arrays& placed : arrays) {
    Memory& share = shares_[targets.size()];
    share.intact = std::min(share.intact, source * placed.stride);
    targets.push_back({.length = placed.length, .destination = source * placed.stride});
  }
  launch(*fill_kernel(fill), targets,
         segment_plan_.divided(segment_plan_.shared(targets, fillers_)));
}

std::vector<Tally> Arena::launch(const Kernel& kernel, std::span<const Arrays> arrays,
                                 std::span<const Segment> segments, Seconds duration, float scalar,
                                 const std::function<void(Launcher&)>& bind_more) {
  segments_->upload(0, segments);
  WorkerSet worker_set;
  for (const Segment& segment : segments) worker_set.push_back(segment.worker);
  return stopwatch_.run(kernel, worker_set, duration, [&](Launcher& launcher) {
    launcher.input(all_words(*segments_)).scalar(scalar);
    for (std::size_t share = 0; share < arrays.size(); ++share) {
      const auto& [length, stride, sources, destination, in_place] = arrays[share];
      for (unsigned source = 0; source < sources; ++source) {
        launcher.input(array_of<float>(buffer(share), source * stride, length));
      }
      if (in_place) {
        launcher.alias(1 + share * sources);
      } else if (destination) {
        launcher.output(array_of<float>(buffer(share), *destination, length));
      }
    }
    if (bind_more) bind_more(launcher);
  });
}

std::vector<std::uint64_t> Arena::cursors() const {
  std::vector<std::uint64_t> positions(shares_.size() + cpus().size());
  for (std::size_t cursor = 0; cursor < positions.size(); ++cursor) {
    stopwatch_.words().download((cursor + 1) * cursor_words,
                                std::span(positions).subspan(cursor, 1));
  }
  return positions;
}

Residency Arena::residency() const {
  std::vector<Residency> parts;
  for (const Memory& share : shares_) parts.push_back(share.buffer->residency());
  return combined_residency(parts);
}

Residency combined_residency(std::span<const Residency> parts) {
  Residency whole;
  for (const auto& [huge_page_share, remote_share] : parts) {
    if (huge_page_share) {
      whole.huge_page_share =
          whole.huge_page_share.value_or(0) + *huge_page_share / static_cast<double>(parts.size());
    }
    whole.remote_share = std::max(whole.remote_share, remote_share);
  }
  return whole;
}

}  // namespace cubeprobe::probes
