// Runs one access's variants on the arena: warms up, takes timed samples, and verifies.
#pragma once

#include <memory>
#include <random>

#include "probes/arena.hpp"
#include "probes/streaming/access.hpp"

namespace cubeprobe {

class Rig : public std::enable_shared_from_this<Rig> {
 public:
  Rig(Arena& arena, const Layout& layout, Access access);

  Candidate candidate(std::size_t workers, const LoopVariant& variant);

 private:
  struct Setup {
    std::string name;
    Stores stores{};
    std::unique_ptr<Kernel> kernel;
    std::vector<Lane> lanes;
    std::uint64_t reach = 0;  // What one unit covered in its last sample.
  };
  // What the last launch left in the caches. Between two that leave the same, nothing needs to be
  // flushed or fetched first.
  struct Residue {
    Stores stores{};
    std::size_t workers = 0;
    bool operator==(const Residue&) const = default;
  };

  Sample sample(Setup& setup, Seconds about);
  void verify(const Setup& setup);
  void warm_up(const Setup& setup);
  // With quotas that replace all that the caches hold, if this many arrays pass through them.
  [[nodiscard]] std::vector<Lane> through_caches(std::vector<Lane> lanes,
                                                 unsigned arrays_cached) const;
  std::vector<Tally> stream(const Setup& setup, std::span<const Lane> lanes, Seconds duration);

  Arena& arena_;
  Access access_;
  bool exceeds_cache_;
  std::vector<Arrays> arrays_;
  std::minstd_rand random_;
  std::shared_ptr<const Setup> last_sampled_;
  std::optional<Residue> residue_;
};

}  // namespace cubeprobe
