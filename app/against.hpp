// `check --against`: the user's command, in turns with its old version.
#pragma once

#include "app/outputs.hpp"

namespace cubeprobe::app {

ExitCode check_against(const Settings& settings, const Outputs& outputs);

}  // namespace cubeprobe::app
