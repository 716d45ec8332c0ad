// Draws a document as GitHub's Markdown, for a CI job's summary.
#pragma once

#include "lib/io/views/document/document.hpp"

namespace cubeprobe::views {

std::string markdown_text(const Document& document);

}  // namespace cubeprobe::views
