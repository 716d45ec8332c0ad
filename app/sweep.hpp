// What the commands that measure this machine share.
#pragma once

#include "app/outputs.hpp"
#include "lib/io/formats/cache_folder.hpp"

namespace cubeprobe::app {

// Nothing, with a warning, if there is no cache folder.
std::optional<formats::CacheFolder> cache_to_store_in(const Settings& settings);
PoolOptions pool_options(const Settings& settings);

// Saves and prints the report, with `note` below its terminal view, and logs its failures.
ExitCode deliver_report(const Outputs& outputs, const Report& report, const views::Document& note,
                        ExitCode code);

}  // namespace cubeprobe::app
