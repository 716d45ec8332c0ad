// Lays out the outputs that can also be saved: reports and their verdict, a fleet and a diff.
#pragma once

#include "lib/analysis/diff.hpp"
#include "lib/analysis/fleet/fleet.hpp"
#include "lib/io/views/document/document.hpp"
#include "lib/io/views/layout/export_input.hpp"
#include "lib/report/roll.hpp"

namespace cubeprobe::views {

// How much room the reader has.
enum class Room {
  screen,  // A summary.
  text,    // Any length, in a narrow column.
  page,    // Also the charts over time, the machine, and the report behind a verdict.
};

// The most lines of a summary: for a default sweep, and for any other.
inline constexpr std::size_t small_screen_lines = 24;
inline constexpr std::size_t screen_lines = 55;

Document document_of(const ExportInput& input, Room room);
Document document_of(const fleet::Fleet& fleet, Room room);
Document document_of(const SideBySide& compared, Room room);

// What `fleet run` has gathered in `folder`.
Document roll_document(const Roll& roll, const std::string& folder);
// What a baseline can detect, now that `added` runs have been recorded in `file`.
Document baseline_document(const gate::BaselineSummary& summary, const std::string& file,
                           std::size_t added);

}  // namespace cubeprobe::views
