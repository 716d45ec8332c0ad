// The least time that a kernel can take on this machine, from its cached figures.
#pragma once

#include "app/lookup.hpp"
#include "lib/report/ceiling.hpp"

namespace cubeprobe::app {

std::vector<std::string> ceiling_accesses();

// `bytes` is what --bytes gives. Throws Unavailable if the cache lacks a figure that it needs.
Ceiling find_ceiling(const Lookup& lookup, const Query& query, Bytes bytes);

}  // namespace cubeprobe::app
