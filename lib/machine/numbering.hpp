// Gives packages, clusters, cores and caches the numbers that a Topology has for them.
#pragma once

#include <map>
#include <span>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

// Numbers things from 0 as they first appear.
template <typename Key>
class Numbering {
 public:
  unsigned of(const Key& key) {
    return numbers_.try_emplace(key, static_cast<unsigned>(numbers_.size())).first->second;
  }

 private:
  std::map<Key, unsigned> numbers_;
};

// A cluster is the cores that share a last-level cache. Those that share none form one per package.
inline void number_clusters(std::span<Cpu> cpus) {
  Numbering<std::pair<unsigned, std::optional<unsigned>>> clusters;
  for (Cpu& cpu : cpus) {
    std::optional<unsigned> last_level;
    if (!cpu.caches.empty() && cpu.caches.back().shared) last_level = cpu.caches.back().id;
    cpu.cluster = clusters.of({cpu.package, last_level});
  }
}

}  // namespace cubeprobe
