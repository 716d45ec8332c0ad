// The table of observations: a row for each run, and a column for each result. It says which values
// can be compared, what is missing and which settings differ. The gate, the fleet, `diff` and
// history each apply their own statistics to it.
#pragma once

#include <map>
#include <vector>

#include "lib/analysis/observations/run.hpp"

namespace cubeprobe {

// How a run's observation stands to the one that its column is compared with.
enum class Standing {
  trusted,     // The only values that may accuse the hardware, or show it to be healthy.
  doubted,     // The same work, with a doubt.
  other_work,  // In another unit, or on another amount of data within reach of the caches.
  set_aside,   // It is not of the guest's placement, the one worker or the level that is compared.
  other_version,  // A release that gave the result another meaning measured it.
  unmeasured,     // The run says why it has no figure.
  missing,        // The run doesn't list the result.
};

// What it means that a run has no figure.
enum class Absence {
  none,        // It has one, or none was to be expected.
  obstructed,  // Something outside the hardware was the cause, so the run proves nothing.
  lost,        // The result is usually measured, and is now missing or skipped.
  failed,      // A wrong result, or an error of the device.
};

struct Entry {
  const Run* run = nullptr;
  const Observation* seen = nullptr;  // Null if it is missing.
  Standing standing = Standing::missing;
  Doubts doubts;
  double value = seen == nullptr ? 0 : seen->value;

  [[nodiscard]] bool is_comparable() const { return standing <= Standing::doubted; }
  [[nodiscard]] bool has_figure() const { return standing <= Standing::set_aside; }
  [[nodiscard]] Absence absence(bool usually_measured) const;
};

// One result in every run, in the runs' order.
struct Column {
  std::vector<Entry> entries;

  [[nodiscard]] std::size_t count(Standing standing) const;
  // Null if there is none.
  [[nodiscard]] const Entry* last(Standing standing) const;
  [[nodiscard]] bool has_figures() const;
  // Whether most of the runs that were free to measure the result did.
  [[nodiscard]] bool is_usually_measured() const;
  [[nodiscard]] std::vector<double> trusted_values() const;
  // With the doubted ones. These are only for showing.
  [[nodiscard]] std::vector<double> comparable_values() const;
  [[nodiscard]] Doubts doubts() const;

  // The placements of a guest's trusted values, the commonest first. A tie goes to the latest
  // run's.
  [[nodiscard]] std::vector<HostPlacement> placements() const;
  // Whether most of the trusted values say which placement they are of.
  [[nodiscard]] bool knows_placements() const;
  // Sets aside the values of other placements. With none, it keeps those that name none.
  [[nodiscard]] Column in_placement(const std::optional<HostPlacement>& placement) const;
  // A column for each placement, and one for the values that name none, the commonest first.
  [[nodiscard]] std::vector<Column> by_placement() const;
  // The values of one worker, which can be compared across placements.
  [[nodiscard]] Column on_one_worker() const;

  // Doubts the values that had clearly fewer huge pages than most of `reference` had.
  void require_huge_pages_of(const Column& reference);
};

class ObservationTable {
 public:
  explicit ObservationTable(Runs runs);

  [[nodiscard]] const Runs& runs() const { return runs_; }
  // In order of first appearance.
  [[nodiscard]] const std::vector<ResultId>& ids() const { return ids_; }

  // Two choices of an observation to compare the others with. Each prefers one that has a figure,
  // and is null if no run lists the result.
  // The last of the latest version.
  [[nodiscard]] const Observation* latest(const ResultId& id) const;
  // The one with the median footprint in the commonest version.
  [[nodiscard]] const Observation* usual(const ResultId& id) const;

  [[nodiscard]] Column column(const Observation& standard) const;

 private:
  [[nodiscard]] std::vector<const Observation*> listed(const ResultId& id) const;

  Runs runs_;
  std::vector<ResultId> ids_;
  std::map<ResultId, std::vector<const Observation*>> by_id_;  // One for each run, or null.
};

// The results of either table, those of `first` first.
std::vector<ResultId> ids_of_either(const ObservationTable& first, const ObservationTable& second);

// A setting that is not the same in all runs.
struct DifferingSetting {
  std::string name;
  std::vector<std::optional<std::string>> values;  // One for each run, if it has the setting.
};

// Sorted by name.
std::vector<DifferingSetting> differing_settings(std::span<const NamedValues* const> of_runs);
std::vector<DifferingSetting> differing_settings(const Runs& runs);

// A setting whose value now is one that it never had before.
struct SettingChange {
  std::string what;
  std::string baseline;  // Its earlier values.
  std::string candidate;
};

// How the last of the runs differs from all the others. A setting that either side lacks, as an
// older release's report may, is no change.
std::vector<SettingChange> changes_in_last(std::span<const DifferingSetting> settings);

}  // namespace cubeprobe
