// Draws a document for a terminal of 80 columns.
#pragma once

#include "lib/io/views/document/document.hpp"
#include "lib/io/views/terminal/text.hpp"

namespace cubeprobe::views {

std::string terminal_text(const Document& document, const Style& style = {});

}  // namespace cubeprobe::views
