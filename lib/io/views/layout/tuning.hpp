// Lays out what `tune` found.
#pragma once

#include "lib/io/views/document/document.hpp"
#include "lib/report/tuning.hpp"

namespace cubeprobe::views {

// `commands` are the shell's lines that start the program with the best setting.
Document tuning_document(const Tuning& tuning, std::span<const std::string> commands);

}  // namespace cubeprobe::views
