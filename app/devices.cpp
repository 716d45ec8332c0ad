#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/report/wording.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

std::string gpu_details(const GpuFacts& gpu, bool in_all) {
  const auto& planes = gpu.properties.planes;
  return fmt::format("{}; {}. Driver {}.{}{}",
                     planes ? fmt::format("Planes of {}", planes->most_size) : "No planes",
                     gpu.has_f64 ? "f64" : "no f64", gpu.driver,
                     gpu.pci_address.empty() ? "" : fmt::format(" At {}.", gpu.pci_address),
                     in_all ? ""
                            : fmt::format(" It is {}, so it is measured only when named.",
                                          gpu.is_cpu ? "the CPU" : "a CUDA device too"));
}

}  // namespace

ExitCode devices_command(const Settings& settings) {
  const views::Style style = output_style();
  const DeviceReport cpu = probes::describe_cpu(chosen_machine(settings));
  Json json{
      {"devices",
       {{{"id", cpu.id}, {"name", cpu.name}, {"fingerprint", cpu.fingerprint}, {"in_all", true}}}},
      {"backends", Json::array()}};
  std::string text = style.paint(
      views::Ink::bold, views::paragraph("cpu       ", cpu.name + ": " + device_facts(cpu)));
  const std::vector<ChosenGpu> all = choose_gpus(std::vector<std::string>{"all"});
  for (const std::string_view name : backend_names) {
    const std::vector<GpuFacts>& gpus = backend_named(name).gpus;
    const std::string& trouble = backend_named(name).trouble;
    json["backends"].push_back(
        {{"name", name}, {"available", !gpus.empty()}, {"reason", or_null(trouble)}});
    if (gpus.empty())
      text += style.paint(views::Ink::faint, views::paragraph(views::padded(std::string(name), 10),
                                                              "unavailable: " + trouble));
    for (const GpuFacts& gpu : gpus) {
      const DeviceReport device = probes::describe_gpu(gpu);
      const bool in_all = std::ranges::any_of(
          all, [&](const ChosenGpu& each) { return each.facts.id() == gpu.id(); });
      json["devices"].push_back(formats::device_to_json(device));
      json["devices"].back()["in_all"] = in_all;
      text +=
          style.paint(views::Ink::bold, views::paragraph(views::padded(gpu.id(), 10),
                                                         gpu.name + ": " + device_facts(device))) +
          views::paragraph(views::padded("", 10), gpu_details(gpu, in_all));
    }
  }
  print(settings.json ? dump_json(json) : text);
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
