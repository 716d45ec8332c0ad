// Draws a document as one HTML page, which loads nothing and runs nothing.
#pragma once

#include "lib/io/views/document/document.hpp"

namespace cubeprobe::views {

std::string html_page(const Document& document);

}  // namespace cubeprobe::views
