// Splits messages into lines that survive a launcher's labelling, interleaving and truncation.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/json.hpp"

namespace cubeprobe::cluster {

inline constexpr std::string_view frame_marker = "@cubeprobe:";

// Short lines with no blanks: "@cubeprobe:SENDER:HASH:INDEX:COUNT:PART", where the parts make up
// the JSON that has that hash. `sender` tells processes apart, and has only letters and digits.
std::vector<std::string> frames_of(const Json& message, std::string_view sender);

struct Arrival {
  std::string sender;           // Empty if the frame was too damaged to say.
  std::optional<Json> message;  // Set if this frame completed an intact message.
};

class FrameReader {
 public:
  // `frame` starts with the marker.
  Arrival take(std::string_view frame);

 private:
  std::map<std::string, std::map<std::uint64_t, std::string>> parts_;  // By sender and hash.
};

}  // namespace cubeprobe::cluster
