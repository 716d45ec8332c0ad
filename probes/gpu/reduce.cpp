// Reductions from the planner's blueprints, on a tensor whose outputs are known.
#include "probes/reduce.hpp"

#include <cstring>
#include <set>

#include "kernels/gpu/reduce.hpp"
#include "kernels/gpu/words.hpp"
#include "probes/gpu/bench.hpp"
#include "probes/gpu/cases.hpp"
#include "probes/passes/known_tensor.hpp"

namespace cubeprobe {
namespace {

struct PlannedVariant {
  Variant description;
  ReducePlan plan;
};

// The likeliest first: neighbouring units should read neighbouring elements.
std::vector<Routine> gpu_routines(const GpuScope& scope, const Problem& problem) {
  using enum Routine;
  if (const auto forced = scope.request.reductions.routine) return {*forced};
  const bool along = geometry_of(problem).vectorization == Vectorization::parallel;
  const Bytes row = problem.length() * element_bytes(problem.type);
  std::vector routines{unit, plane, cube};
  if (along && row >= 512)
    routines = row >= 64 * kib ? std::vector{cube, plane} : std::vector{plane, cube, unit};
  if (!scope.gpu.properties.planes) std::erase(routines, plane);
  return routines;
}

// Where the axis is split to fill the device, also over how many cubes for each multiprocessor.
std::vector<PlannedVariant> planned_variants(const GpuScope& scope, const Problem& problem) {
  std::vector<PlannedVariant> variants;
  for (const Routine routine : gpu_routines(scope, problem)) {
    std::set<std::uint64_t> splits;
    for (const int cubes : scope.gpu.is_cpu ? std::vector{16} : std::vector{16, 4, 8, 64, 1024}) {
      DeviceProperties device = scope.gpu.properties;
      device.busy_units = std::uint64_t{device.usual_cube_units} * scope.gpu.multiprocessors *
                          static_cast<unsigned>(cubes);
      const ReducePlan plan =
          plan_reduction(problem, device, {routine, scope.request.reductions.forced});
      if (!splits.insert(plan.work.parts).second) continue;
      variants.push_back({{fmt::format("{}{}", name_of(routine),
                                       plan.work.parts > 1 ? fmt::format("/c{}", cubes) : ""),
                           {static_cast<int>(routine), cubes}},
                          plan});
    }
  }
  return variants;
}

class GpuReductionRig : public std::enable_shared_from_this<GpuReductionRig> {
 public:
  GpuReductionRig(GpuBench& bench, const Problem& problem)
      : bench_(bench),
        buffer_(bench.gpu().allocate(KnownTensor::buffer_bytes(problem), std::nullopt)),
        tensor_(problem, *buffer_, [this](IndexRange bytes, std::span<const std::byte> period) {
          fill(bytes, period);
        }) {}

  Candidate candidate(const PlannedVariant& variant) {
    const auto reduction =
        std::make_shared<GpuReduction>(bench_.gpu(), bench_.stream(), variant.plan, *buffer_, 0,
                                       *buffer_, tensor_.output_offset());
    const auto pass = std::make_shared<GpuPass>(
        GpuPass{[reduction] { reduction->launch(); },
                static_cast<double>(KnownTensor::traffic(variant.plan.problem))});
    const auto require_none =
        [name = variant.description.name](const std::optional<std::string>& fault) {
          if (fault) throw WrongResult("{} {}", name, *fault);
        };
    return {[rig = shared_from_this(), pass, require_none](Seconds about) {
              const KnownTensor::Needle needle = rig->tensor_.random_needle(rig->bench_.random());
              rig->tensor_.plant(needle);
              const Sample sample = rig->bench_.time(*pass, about);
              require_none(rig->tensor_.remove(needle));
              return sample;
            },
            [rig = shared_from_this(), pass, require_none] {
              require_none(rig->tensor_.fault_of([&] {
                pass->launch();
                rig->bench_.stream().wait();
              }));
            }};
  }

 private:
  // Four copies of any period are whole words. The input's last word may reach into the gap after
  // it.
  void fill(IndexRange bytes, std::span<const std::byte> period) const {
    constexpr Bytes word = sizeof(std::uint32_t);
    std::vector<std::uint32_t> words(period.size());
    for (Bytes copy = 0; copy < word; ++copy) {
      std::memcpy(&std::as_writable_bytes(std::span(words))[copy * period.size()], period.data(),
                  period.size());
    }
    fill_words(bench_.gpu(), bench_.stream(), *buffer_, bytes.begin / word,
               divide_up(bytes.size(), word), words);
  }

  GpuBench& bench_;
  std::unique_ptr<Buffer> buffer_;
  KnownTensor tensor_;
};

Case gpu_reduction_case(const GpuScope& scope, const AskedReduction& asked) {
  Layout layout = gpu_layout(scope.gpu, 1, scope.request.size);
  const Problem problem = asked.problem(layout.footprint());
  layout.shares.front().array_bytes = KnownTensor::traffic(problem);
  layout.capped = layout.capped && asked.shape.empty();
  Case what{.name = asked.name,
            .unit = "B/s",
            .layout = layout,
            .effort = gpu_effort(scope.gpu, layout),
            .forced = scope.request.reductions.routine.has_value()};
  if (needs_f64(problem.op, problem.type) && !scope.gpu.has_f64) {
    what.skip_reason = "the device has no f64";
    return what;
  }
  what.against_read = true;
  what.open_on_gpu = [problem, variants = planned_variants(scope, problem)](GpuBench& bench) {
    const auto rig = std::make_shared<GpuReductionRig>(bench, problem);
    Subject subject;
    for (const PlannedVariant& variant : variants) subject.variants.push_back(variant.description);
    subject.candidate = [rig, variants](Choice choice) {
      return rig->candidate(variants.at(choice.variant));
    };
    return subject;
  };
  return what;
}

}  // namespace

std::vector<Case> gpu_reduce_cases(const GpuScope& scope) {
  std::vector<Case> cases;
  for (const AskedReduction& asked : asked_reductions(scope.request))
    cases.push_back(gpu_reduction_case(scope, asked));
  return cases;
}

}  // namespace cubeprobe
