#include "app/commands.hpp"
#include "app/outputs.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::app {

ExitCode diff_command(const Settings& settings) {
  const std::vector<std::filesystem::path>& paths = settings.gate.candidates;
  if (paths.size() < 2 || paths.size() > most_sides)
    throw UsageError("diff needs from 2 to {} files; see --help", most_sides);
  std::vector<Side> sides;
  for (const std::filesystem::path& path : paths)
    sides.push_back({path.string(), formats::load_reports({&path, 1})});
  const Outputs outputs(settings, views::Topic::diff, {});
  return outputs.deliver(side_by_side(std::move(sides)));
}

}  // namespace cubeprobe::app
