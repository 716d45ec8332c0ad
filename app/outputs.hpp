// Where a command's output goes: to files, and to standard output.
#pragma once

#include "app/config/settings.hpp"
#include "app/console.hpp"
#include "lib/io/formats/replacing.hpp"

namespace cubeprobe::app {

// The format of an output: that of its prefix, of --format or of its extension.
const views::Format& format_of(const Output& output, const Settings& settings);

class Outputs {
 public:
  // Checks the outputs before any work is done. Throws an Error if a file has no format, can't be
  // written, is one that the command reads, or holds runs that `replacement` would destroy.
  Outputs(const Settings& settings, views::Topic topic, const formats::Replacement& replacement);

  [[nodiscard]] std::span<const Output> files() const { return files_; }
  // Whether standard output gets a format such as JSON instead of the terminal view.
  [[nodiscard]] bool prints_format() const { return printed_ != nullptr; }
  [[nodiscard]] bool has_delivered() const { return delivered_; }

  // Overwrites those of the files that exist, so that an earlier answer can't be taken for this
  // command's if it is killed.
  void supersede(const views::Answer& answer) const;
  // Saves an answer that a later one will replace. Pipes and devices get only the last.
  void save_interim(const views::Answer& answer) const;
  // A failed write is logged, and doesn't stop the others. Returns `code`, or `unavailable` if it
  // was ok and a write failed.
  [[nodiscard]] ExitCode save(const views::Answer& answer, ExitCode code = ExitCode::ok) const;
  // Saves the files, and prints the chosen format, or else the answer for people and `postscript`.
  [[nodiscard]] ExitCode deliver(const views::Answer& answer, ExitCode code = ExitCode::ok,
                                 const views::Document& postscript = {}) const;

 private:
  std::vector<Output> files_;  // No `format` is null.
  const views::Format* printed_ = nullptr;
  views::Room room_;
  mutable bool delivered_ = false;
};

}  // namespace cubeprobe::app
