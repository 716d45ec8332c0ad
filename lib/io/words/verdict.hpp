// The gate's judgement in words: what a verdict's file holds, and what every view of it shows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/analysis/gate/judgement.hpp"

namespace cubeprobe::words {

struct ResultVerdict : gate::ComparedValues {
  gate::Verdict verdict = gate::Verdict::pass;
  std::string reason;
};

struct Comparison : gate::Basis {
  gate::Verdict machine_verdict = gate::Verdict::pass;
  std::string summary;  // The reason for the verdict, in a sentence.
  std::optional<gate::Culprit> culprit;
  std::string error;  // Set if the check could not run.
  bool learned = false;
  std::vector<std::string> mismatches;
  std::vector<std::string> lost_hardware;
  std::vector<ResultVerdict> results;
  std::vector<Quantity> record_again;  // The baseline has them only in another version.
  std::vector<SettingChange> differences;
  std::vector<std::string> notes;
  std::vector<Finding> findings;  // Those that would explain a regression.

  [[nodiscard]] gate::Verdict verdict() const;
  [[nodiscard]] bool accepts(gate::Verdict verdict) const {
    return verdict == gate::Verdict::pass || allowed.contains(verdict);
  }
  [[nodiscard]] ExitCode exit_code() const;
  // The findings, the results to record again, the differences and the notes, as sentences.
  [[nodiscard]] std::vector<std::string> remarks() const;
  // "3 runs of node17 against 10 baseline reports".
  [[nodiscard]] std::string basis() const;
};

Comparison of(const gate::Judgement& judgement);
// An inconclusive verdict, for a check that could not run.
Comparison failed_check(const gate::Basis& basis, const std::string& error);

// Empty for a pass.
std::string reason_for(const gate::JudgedResult& judged, const gate::Basis& basis);

// Each like "1 usable CPU, was 2", with `was` for that word.
std::vector<std::string> of(std::span<const Shortfall> shortfalls, std::string_view was);
// Two sizes, exact enough to tell them apart.
std::pair<std::string, std::string> distinct_sizes(Bytes one, Bytes other);

}  // namespace cubeprobe::words
