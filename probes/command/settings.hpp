// The ways to start a program on one machine, as choices for the search.
#pragma once

#include "lib/measure/benchmark.hpp"
#include "lib/report/tuning.hpp"

namespace cubeprobe::probes::command {

class SettingSpace {
 public:
  static constexpr Choice plain_start{.workers = 0};

  explicit SettingSpace(const Machine& machine);

  // Their traits are the layout, the memory policy and the pages. The first changes none of them.
  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  [[nodiscard]] ProgramSetting setting_of(Choice choice) const;
  [[nodiscard]] Choice choice_of(const ProgramSetting& setting) const;
  // The first choice that starts the program in the same way.
  [[nodiscard]] Choice canonical(Choice choice) const;
  // From now on, huge pages count as no change.
  void leave_out_huge_pages() { tries_huge_pages_ = false; }

  // The halvings of the CPUs, with the counts that a sweep found and those at which the placement
  // order changes character, in descending order.
  [[nodiscard]] std::vector<std::size_t> thread_counts(std::span<const std::size_t> likely) const;
  // Those counts; one package, node and cluster; and the other memory policy and pages.
  [[nodiscard]] std::vector<std::vector<Choice>> scans(std::span<const std::size_t> likely) const;

 private:
  const Machine& machine_;
  std::vector<Variant> variants_;
  bool tries_huge_pages_ = true;
  mutable std::map<Choice, Choice> canonical_;
};

}  // namespace cubeprobe::probes::command
