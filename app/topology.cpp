#include "app/commands.hpp"
#include "app/console.hpp"
#include "lib/io/formats/device.hpp"
#include "lib/io/views/layout/machine.hpp"

namespace cubeprobe::app {

ExitCode topology_command(const Settings& settings) {
  const Machine machine = chosen_machine(settings);
  if (settings.json) {
    Json json = formats::topology_to_json(machine.topology);
    json["limits"] = formats::limits_to_json(machine.limits);
    print(dump_json(json));
  } else {
    show(views::topology_document(machine));
  }
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
