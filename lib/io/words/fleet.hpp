// A fleet's verdict in words.
#pragma once

#include <string>
#include <vector>

#include "lib/analysis/fleet/fleet.hpp"

namespace cubeprobe::words {

// "500 nodes: 3 slow, 1 missing, 496 ok."
std::string summary_of(const fleet::Fleet& fleet);

// A phrase for each of the node's problems, the most severe first.
std::vector<std::string> reasons_of(const fleet::NodeVerdict& node);
// At most `most` reasons, the last of which may say how many are left out, and then the findings.
std::vector<std::string> first_reasons(const fleet::NodeVerdict& node, std::size_t most);

// "MODEL with GPUS".
std::string model_of(const fleet::Group& group);
// "Group 1: 500 nodes of MODEL". Groups are numbered from 1.
std::string title_of(const fleet::Fleet& fleet, std::size_t group);
std::vector<std::string> notes_on(const fleet::Group& group);
// The results to record again, the notes and the differing settings.
std::vector<std::string> remarks_on(const fleet::Group& group);

}  // namespace cubeprobe::words
