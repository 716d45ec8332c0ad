// What the peers' programs share.
#pragma once

#include <cstdio>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include "lib/machine/activity.hpp"

namespace cubeprobe {

// The sustained time of one call, after a batch that is not timed.
template <typename Call>
double seconds_each(Seconds about, unsigned batch, Call call) {
  for (unsigned count = 0; count < batch; ++count) call();
  const Seconds start = steady_time();
  double calls = 0;
  do {
    for (unsigned count = 0; count < batch; ++count) call();
    calls += batch;
  } while (steady_time() - start < about);
  return (steady_time() - start).count() / calls;
}

inline int run_peer(int argc, char** argv, void (*peer)(const std::vector<std::string>&)) {
  try {
    peer({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}

}  // namespace cubeprobe
