#include "probes/random/tables.hpp"

#include "lib/base/error.hpp"
#include "probes/support/cpu/arena.hpp"

namespace cubeprobe::probes::random {

Tables::Tables(CpuDevice& device, const Layout& layout, Pages pages, bool updates)
    : stopwatch_(device), updates_(updates) {
  for (const Share& share : layout.shares) {
    tables_.push_back({device.allocate_on(pages, share.array_bytes, share.node),
                       LineOrder(share.array_bytes / chased_line_bytes)});
  }
  for (const Cpu& cpu : device.cpus()) {
    const auto own = std::ranges::find(layout.shares, cpu.node, &Share::node);
    table_of_worker_.push_back(static_cast<std::size_t>(own - layout.shares.begin()) %
                               tables_.size());
  }
  const std::size_t workers = device.cpus().size();
  launch(*tag_kernel(parts_of(workers)), workers, {});
  // Reads must not pay for the dirty lines that tagging left, and updates must pay for their own.
  const Bytes to_replace = 2 * std::min(layout.caches.total(), layout.footprint());
  for (double bytes = 0; bytes < static_cast<double>(to_replace);)
    bytes += sample(workers, Prefetch::off, std::chrono::milliseconds(1)).work * chased_line_bytes;
}

std::vector<TablePart> Tables::parts_of(std::size_t workers) const {
  std::vector<std::uint64_t> users(tables_.size());
  std::vector<TablePart> parts;
  for (const std::size_t table : std::span(table_of_worker_).first(workers))
    parts.push_back(
        {table, (tables_[table].position + users[table]++) % tables_[table].order.lines()});
  for (TablePart& part : parts) part.step = users[part.table];
  return parts;
}

std::uint64_t Tables::updates_at(const TablePart& part, std::uint64_t access) const {
  const LineOrder& order = tables_[part.table].order;
  const std::uint64_t line = order.line_at((part.first + access * part.step) % order.lines());
  std::uint64_t count = 0;
  buffer(part.table).download(line * words_per_line + 1, std::span(&count, 1));
  return count;
}

std::vector<Tally> Tables::launch(const Kernel& kernel, std::size_t workers, Seconds duration) {
  return stopwatch_.run(kernel, first_workers(workers), duration, [&](Launcher& launcher) {
    for (const Table& table : tables_) launcher.output(all_words(*table.buffer));
  });
}

std::vector<Tally> Tables::run(const std::vector<TablePart>& parts, Prefetch hint,
                               Seconds duration) {
  std::vector<Tally> tallies =
      launch(*random_kernel(parts, updates_, hint), parts.size(), duration);
  std::vector<std::uint64_t> covered(tables_.size());
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (tallies[at].checksum != tallies[at].elements * line_tag)
      throw WrongResult("{} random loads gave a wrong sum", tallies[at].elements);
    covered[parts[at].table] =
        std::max(covered[parts[at].table], tallies[at].elements * parts[at].step);
  }
  for (std::size_t at = 0; at < tables_.size(); ++at) tables_[at].position += covered[at];
  return tallies;
}

Sample Tables::sample(std::size_t workers, Prefetch hint, Seconds about) {
  // Run until the workers that only the previous sample used have fallen asleep.
  if (std::exchange(awake_workers_, workers) != workers)
    run(parts_of(workers), hint, Pool::idle_poll_time);
  const std::vector<TablePart> parts = parts_of(workers);
  const std::uint64_t watched = random_() % last_accesses_;
  std::vector<std::uint64_t> before;
  for (const TablePart& part : parts) before.push_back(updates_ ? updates_at(part, watched) : 0);
  const std::vector<Tally> tallies = run(parts, hint, about);
  for (std::size_t at = 0; updates_ && at < workers; ++at) {
    if (watched < tallies[at].elements && updates_at(parts[at], watched) == before[at])
      throw WrongResult("random update {} of {} was not stored", watched + 1, tallies[at].elements);
  }
  last_accesses_ = tallies.front().elements;
  return sample_of(tallies, 1);
}

void Tables::verify(std::size_t workers, Prefetch hint) {
  const std::vector<TablePart> parts = parts_of(workers);
  const auto counts = [&] {
    std::vector<std::uint64_t> all;
    for (const TablePart& part : parts) {
      for (std::uint64_t access = 0; access < least_accesses; ++access)
        all.push_back(updates_at(part, access));
    }
    return all;
  };
  std::vector<std::uint64_t> expected = updates_ ? counts() : std::vector<std::uint64_t>{};
  for (std::uint64_t& count : expected) ++count;
  run(parts, hint, {});
  if (updates_ && counts() != expected) throw WrongResult("random updates left a wrong count");
}

Residency Tables::residency() const {
  std::vector<Residency> parts;
  for (const Table& table : tables_) parts.push_back(table.buffer->residency());
  return combined_residency(parts);
}

}  // namespace cubeprobe::probes::random
