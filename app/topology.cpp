#include "app/commands.hpp"
#include "app/terminal/console.hpp"
#include "app/terminal/machine_view.hpp"
#include "lib/export/machine_json.hpp"

namespace cubeprobe {

ExitCode topology_command(const Settings& settings) {
  const Machine machine = chosen_machine(settings);
  if (settings.json) {
    Json json = topology_to_json(machine.topology);
    json["limits"] = limits_to_json(machine.limits);
    print(dump_json(json));
  } else {
    print(render_machine(machine, output_style()));
  }
  return ExitCode::ok;
}

}  // namespace cubeprobe
