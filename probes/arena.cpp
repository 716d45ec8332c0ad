#include "probes/arena.hpp"

#include <algorithm>

#include "kernels/stream/pattern.hpp"
#include "lib/pool/index_range.hpp"

namespace cubeprobe {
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
      stopwatch_(device,
                 (1 + layouts.front().shares.size() + device.cpus().size()) * cursor_words) {
  const std::span<const Cpu> cpus = device.cpus();
  const std::vector<Share>& nodes = layouts.front().shares;
  for (const Cpu& cpu : cpus) {
    const auto share = std::ranges::find(nodes, cpu.node, &Share::node);
    if (share != nodes.end()) fillers_.push_back(share_of_worker_.size());
    share_of_worker_.push_back(static_cast<std::uint64_t>(share - nodes.begin()) % nodes.size());
  }
  if (fillers_.empty()) fillers_ = first_workers(cpus.size());
  std::vector<std::uint64_t> ends(nodes.size());
  for (std::size_t share = 0; share < nodes.size(); ++share) {
    for (const Layout& layout : layouts) {
      ends[share] = std::max(ends[share], layout.arrays * stride_of(layout.shares[share]));
    }
    shares_.push_back({device.allocate(ends[share] * sizeof(float), nodes[share].node)});
  }
  lanes_ = device.allocate(cpus.size() * sizeof(Lane), std::nullopt);
  fill_up_to(ends);
}

void Arena::fill_up_to(std::span<const std::uint64_t> ends) {
  std::vector<Arrays> whole;
  for (const Memory& share : shares_) {
    whole.push_back({.length = floats_in(*share.buffer), .destination = 0});
  }
  std::vector<Lane> lanes = shared_lanes(whole, fillers_);
  for (Lane& lane : lanes) {
    lane.begin = shares_[lane.share].intact;
    lane.length = std::max(ends[lane.share], lane.begin) - lane.begin;
  }
  launch(*fill_kernel(fill_pattern), whole, divided(lanes));
  for (std::size_t share = 0; share < shares_.size(); ++share) {
    shares_[share].intact = std::max(shares_[share].intact, ends[share]);
  }
}

std::vector<Arrays> Arena::arrange(const Layout& layout, unsigned sources, bool in_place) {
  std::vector<Arrays> placed;
  std::vector<std::uint64_t> source_ends;
  for (const Share& share : layout.shares) {
    placed.push_back({share.array_bytes / sizeof(float), stride_of(share), sources});
    source_ends.push_back(sources * stride_of(share));
  }
  fill_up_to(source_ends);
  for (std::size_t share = 0; share < placed.size() && (in_place || layout.arrays > sources);
       ++share) {
    // As far back as it fits, where at the default size no case has its sources.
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
  launch(*fill_kernel(fill), targets, divided(shared_lanes(targets, fillers_)));
}

std::vector<Lane> Arena::shared_lanes(std::span<const Arrays> arrays, const Crew& crew) const {
  std::vector<Lane> lanes;
  for (const std::size_t worker : crew) {
    const std::uint64_t share = share_of_worker_.at(worker);
    lanes.push_back({.share = share,
                     .length = arrays[share].length,
                     .cursor = share,
                     .source_stride = arrays[share].stride,
                     .worker = worker});
  }
  return lanes;
}

std::vector<Lane> Arena::divided(std::vector<Lane> lanes) const {
  std::vector<std::uint64_t> parts(shares_.size());
  for (const Lane& lane : lanes) ++parts[lane.share];
  std::vector<std::uint64_t> dealt(shares_.size());
  for (Lane& lane : lanes) {
    const IndexRange part = split_evenly({lane.begin, lane.begin + lane.length}, parts[lane.share],
                                         line_floats)[dealt[lane.share]++];
    lane.begin = part.begin;
    lane.length = part.size();
    lane.cursor = shares_.size() + lane.worker;
  }
  return lanes;
}

std::vector<Tally> Arena::launch(const Kernel& kernel, std::span<const Arrays> arrays,
                                 std::span<const Lane> lanes, Seconds duration, float scalar,
                                 const std::function<void(Launcher&)>& bind_more) {
  lanes_->upload(0, lanes);
  Crew crew;
  for (const Lane& lane : lanes) crew.push_back(lane.worker);
  return stopwatch_.run(kernel, crew, duration, [&](Launcher& launcher) {
    launcher.input(all_words(*lanes_)).scalar(scalar);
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
  Residency mean;
  const auto add = [&](std::optional<double>& sum, std::optional<double> part) {
    if (part) sum = sum.value_or(0) + *part / static_cast<double>(shares_.size());
  };
  for (const Memory& share : shares_) {
    const Residency part = share.buffer->residency();
    add(mean.huge_page_share, part.huge_page_share);
    add(mean.remote_share, part.remote_share);
  }
  return mean;
}

}  // namespace cubeprobe
