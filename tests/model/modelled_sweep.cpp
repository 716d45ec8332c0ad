#include "model/modelled_sweep.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "lib/io/formats/cache_folder.hpp"
#include "lib/io/formats/report.hpp"
#include "probes/support/access.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::probes {
namespace {

std::vector<WorkerData> equal_parts(std::span<const Cpu> cpus, Bytes working_set) {
  std::vector<WorkerData> parts;
  for (const Cpu& cpu : cpus) parts.push_back({cpu, cpu.node, working_set / cpus.size() + 1});
  return parts;
}

}  // namespace

DeviceReport modelled_device(const TrueHardware& hardware) {
  DeviceReport device = describe_cpu(hardware.reported);
  device.conditions = {.cpu_signature = hardware.signature, .transparent_huge_pages = "madvise"};
  device.platform = hardware.platform;
  device.pinned = true;
  return device;
}

ModelledSweep::ModelledSweep(const TrueHardware& hardware, const Request& request,
                             std::uint32_t seed, const std::function<void(ModelContext&)>& prepare)
    : device_(modelled_device(hardware)) {
  Request with_bus = request;
  with_bus.memory_spec = memory_spec_of(device_);
  const Plan plan = make_plan(hardware.reported, with_bus);
  ModelContext context(hardware, plan.most_workers, seed);
  prepare(context);
  Report measured = run_plan(plan, context, device_, {}, [](std::string_view, double) {});
  largest_footprint_ = context.largest_footprint;
  measured.created_at = "2026-01-01T00:00:00Z";
  measured.host = "model";
  const Json saved = formats::report_to_json(measured);
  report_ = formats::read_report(formats::JsonField(saved));
}

const Result& ModelledSweep::result(const std::string& name) const {
  const auto found = std::ranges::find(report_.results, id_of("cpu/" + name), &Result::id);
  if (found == report_.results.end()) throw std::logic_error("there is no result " + name);
  return *found;
}

app::Lookup ModelledSweep::lookup() {
  const formats::CacheFolder folder(
      cache_.path(), [](const std::string& trouble) { throw std::runtime_error(trouble); });
  std::ignore = folder.store(report_, device_);
  settings_.cache_folder = cache_.path();
  return {settings_, device_};
}

double best_rate(const TrueHardware& hardware, const std::string& access, Bytes working_set) {
  const Access& kernel = access_named(access);
  const std::size_t full = full_launch(hardware.reported);
  const auto rate_of = [&](const LoopVariant& loop, std::size_t workers) {
    const std::vector<double> rates = true_rates(
        hardware, kernel, loop, equal_parts(first_cpus(hardware.reported, workers), working_set));
    // In memory a fast worker can take over a slow one's work. In cache each keeps to its own part.
    return working_set == beyond_any_cache ? std::reduce(rates.begin(), rates.end())
                                           : std::ranges::min(rates) * static_cast<double>(workers);
  };
  // In the model, the loop that is best for one count is as good as any for the others.
  const std::size_t cores = group_by(first_cpus(hardware.reported, full), &Cpu::core).size();
  std::map<double, LoopVariant> on_cores;
  for (const LoopVariant& loop : searched_loops(kernel, {.isa = supported_isas().front()})) {
    on_cores.emplace(rate_of(loop, cores), loop);
  }
  double best = on_cores.rbegin()->first;
  const LoopVariant& loop = on_cores.rbegin()->second;
  for (std::size_t workers = full; workers > 0; workers -= std::min(workers, divide_up(full, 16))) {
    best = std::max(best, rate_of(loop, workers));
  }
  return best;
}

double static_plain_rate(const TrueHardware& hardware, const std::string& access,
                         std::span<const Cpu> cpus) {
  const std::vector<double> rates =
      true_rates(hardware, access_named(access), {isas_to_search({}).back()},
                 equal_parts(cpus, beyond_any_cache));
  return std::ranges::min(rates) * static_cast<double>(cpus.size());
}

}  // namespace cubeprobe::probes
