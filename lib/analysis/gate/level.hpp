// A lasting gain in the user's own code becomes the level that later runs are held to.
#pragma once

#include "lib/analysis/observations/table.hpp"

namespace cubeprobe::gate {

// Sets aside the values from before the latest lasting gain. The column is in order of time. A
// figure of the hardware is left as it is, since a guest's fast spell is no gain.
void keep_latest_level(Column& column, const Quantity& result);

}  // namespace cubeprobe::gate
