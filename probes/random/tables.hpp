// A table on each NUMA node, and timed, checked random accesses to them.
#pragma once

#include <random>

#include "kernels/random/access.hpp"
#include "probes/engine/layout.hpp"
#include "probes/support/cpu/stopwatch.hpp"

namespace cubeprobe::probes::random {

// Each worker uses its own node's table, or else the first. The runs throw WrongResult if an access
// went wrong.
class Tables {
 public:
  Tables(CpuDevice& device, const Layout& layout, Pages pages, bool updates);

  // Checks all the loads, and one update of each worker's, chosen at random.
  Sample sample(std::size_t workers, Prefetch hint, Seconds about);
  // Checks every update of a short run against a plain count.
  void verify(std::size_t workers, Prefetch hint);

  [[nodiscard]] Buffer& buffer(std::size_t table) const { return *tables_.at(table).buffer; }
  [[nodiscard]] Residency residency() const;

 private:
  struct Table {
    std::unique_ptr<Buffer> buffer;
    LineOrder order;
    std::uint64_t position =
        0;  // A run goes on where the last ended, or it would find lines cached.
  };

  [[nodiscard]] std::vector<TablePart> parts_of(std::size_t workers) const;
  // How often the line that this access goes to has been updated so far.
  [[nodiscard]] std::uint64_t updates_at(const TablePart& part, std::uint64_t access) const;
  std::vector<Tally> launch(const Kernel& kernel, std::size_t workers, Seconds duration);
  std::vector<Tally> run(const std::vector<TablePart>& parts, Prefetch hint, Seconds duration);

  Stopwatch stopwatch_;
  bool updates_;
  std::vector<Table> tables_;
  std::vector<std::size_t> table_of_worker_;
  std::size_t awake_workers_ = 0;
  std::uint64_t last_accesses_ = least_accesses;  // Of one worker.
  std::minstd_rand random_{std::random_device{}()};
};

}  // namespace cubeprobe::probes::random
