// What the commands that measure this machine and print its report share.
#pragma once

#include "app/outputs.hpp"

namespace cubeprobe::app {

PoolOptions pool_options(const Settings& settings);

// Saves and prints the report, with `note` below its terminal view, and logs its failures.
ExitCode deliver_report(const Outputs& outputs, const Report& report, const views::Document& note,
                        ExitCode code);

}  // namespace cubeprobe::app
