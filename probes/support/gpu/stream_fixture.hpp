// An access's arrays on a GPU, and the timed and verified launches over them.
#pragma once

#include "probes/support/access.hpp"
#include "probes/support/gpu/gpu_context.hpp"

namespace cubeprobe::probes {

Traffic traffic_of(const Access& access);
// The variants to search, with the likeliest winner first.
std::vector<GpuVariant> stream_variants(const GpuFacts& gpu);

class GpuStreamFixture : public std::enable_shared_from_this<GpuStreamFixture> {
 public:
  GpuStreamFixture(GpuContext& context, Access access, Bytes array_bytes);

  // A candidate that makes one pass through the whole arrays.
  Candidate candidate(const GpuVariant& variant) { return candidate(variant, {floats_}); }
  Candidate candidate(const GpuVariant& variant, Laps extent);

 private:
  struct Setup;

  void verify(Setup& setup);
  Sample sample(Setup& setup, Seconds about);
  void fill(Buffer& buffer, std::uint64_t floats, std::span<const std::uint32_t> period) const;
  void check_sums(const Setup& setup) const;
  [[nodiscard]] Buffer& destination() const { return *arrays_.back(); }

  GpuContext& context_;
  Access access_;
  std::uint64_t floats_;
  std::vector<std::unique_ptr<Buffer>> arrays_;  // The sources, and then any other destination.
  std::vector<std::uint32_t> first_;             // One period of the first source's data.
  // One period of the correct destination, or of the values that a read-only kernel adds up.
  std::vector<std::uint32_t> expected_;
  std::uint64_t launches_ = 0;  // Launches since the first source was filled.
};

}  // namespace cubeprobe::probes
