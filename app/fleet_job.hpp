// Encodes the config for a `fleet run` node in hexadecimal, which no shell or launcher alters.
#pragma once

#include "app/config/settings.hpp"

namespace cubeprobe::app {

std::string encode_job(const Settings& settings);
// Throws UsageError.
Settings decode_job(std::string_view job);

// The longest that a node may take: --timeout, on top of the length of a soak.
inline Seconds node_time_limit(const Settings& settings) {
  return settings.fleet.timeout + settings.request.duration.value_or(Seconds{});
}

}  // namespace cubeprobe::app
