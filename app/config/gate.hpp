// Parsers for the gate's options. All throw UsageError.
#pragma once

#include "app/config/settings.hpp"

namespace cubeprobe::app {

// The name of a command or metric. It ends a result's id, so a slash in it turns into a dash.
std::string parse_own_name(std::string_view text);
// Accepts "5%" or "ID=5%".
void add_threshold(Gate& gate, std::string_view text);
// Accepts "jacobi=1.5s" or "ingest=40kop/s". A name that is given twice is an error.
void add_metric(Gate& gate, std::string_view text);
// Accepts "ID=40GB/s".
void add_floor(gate::Rules& rules, std::string_view text);
// Accepts a percentage above 0% and below 100%.
double parse_drop(std::string_view text);
std::set<gate::Verdict> parse_allowed(std::string_view text);
std::size_t parse_count_within(std::string_view text, std::size_t least, std::size_t most);
Seconds parse_pause(std::string_view text);

}  // namespace cubeprobe::app
