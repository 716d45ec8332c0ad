// The `reduce` probe on the CPU: a case for each reduction, timed and verified in whole passes.
#include <random>
#include <utility>

#include <spdlog/spdlog.h>

#include "kernels/reduce/reduction.hpp"
#include "kernels/reduce/sum.hpp"
#include "kernels/stream/pattern.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/pages.hpp"
#include "probes/reduce/first_touch.hpp"
#include "probes/reduce/known_tensor.hpp"
#include "probes/reduce/requested.hpp"
#include "probes/support/access.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "probes/support/cpu/stream_fixture.hpp"
#include "probes/support/passes.hpp"

namespace cubeprobe::probes::reduce {
namespace {

struct ReduceVariant {
  Variant description;
  Strategy strategy;
  FoldVariant fold;
};

FirstTouch first_touch_in(const Scope& scope, const Problem& problem) {
  return first_touch_for(problem, group_by(scope.cpus(), &Cpu::node).size(),
                         std::max(scope.machine.limits.huge_page_bytes, usual_huge_page_bytes));
}

// The routines to search, likeliest winner first. With few outputs only `cube` uses every worker.
std::vector<Routine> routines_for(const Scope& scope, const Problem& problem) {
  if (const auto forced = scope.request.reductions.routine) return {*forced};
  const ReducePlan alone = plan_reduction(problem, cpu_properties(scope.workers), {});
  const bool few = alone.work.items() < 4 * scope.workers && problem.length() > 1024;
  return few || first_touch_in(scope, problem) == FirstTouch::by_rows
             ? std::vector{Routine::cube, Routine::unit}
             : std::vector{Routine::unit, Routine::cube};
}

// Narrow matrices and short rows are always read as a stack.
std::vector<unsigned> stream_counts(const Problem& problem) {
  const Geometry geometry = geometry_of(problem);
  if (geometry.vectorization == Vectorization::perpendicular)
    return geometry.output.shape.back() > widest_stack ? std::vector{4U, 8U} : std::vector{4U};
  return problem.length() > longest_column ? std::vector{4U, 2U} : std::vector{4U};
}

std::vector<ReduceVariant> reduce_variants(const Scope& scope, const Problem& problem) {
  // A pass is a long sample, so there is time for few variants, and the third ISA is far behind.
  std::vector<Isa> isas = isas_to_search(scope.request);
  isas.resize(std::min<std::size_t>(isas.size(), 2));
  std::vector<ReduceVariant> variants;
  for (const Routine routine : routines_for(scope, problem)) {
    for (const Isa& isa : isas) {
      for (const unsigned streams : stream_counts(problem)) {
        for (const Prefetch prefetch : {Prefetch::off, Prefetch::l1, Prefetch::l2}) {
          Variant description = describe_loop({isa, streams, prefetch});
          description.name = fmt::format("{}/{}", name_of(routine), description.name);
          description.traits.push_back(static_cast<int>(routine));
          variants.push_back(
              {description, {routine, scope.request.reductions.forced}, {isa, streams, prefetch}});
        }
      }
    }
  }
  return variants;
}

class ReductionFixture : public std::enable_shared_from_this<ReductionFixture> {
 public:
  ReductionFixture(HostContext& context, const Problem& problem, FirstTouch order,
                   bool exceeds_cache)
      : device_(context.device()),
        problem_(problem),
        exceeds_cache_(exceeds_cache),
        tensor_(problem,
                touch_first(context.pools(), context.block(KnownTensor::buffer_bytes(problem)),
                            problem, order),
                context.pools()) {}

  Candidate candidate(std::size_t workers, const ReduceVariant& variant) {
    const ReducePlan plan = plan_reduction(problem_, cpu_properties(workers), variant.strategy);
    const auto setup = std::make_shared<Setup>(
        Setup{fmt::format("{} on {}", variant.description.name, counted(workers, "worker")),
              reduce_kernel(plan, variant.fold), plan.shape(), Launcher(device_)});
    bind_reduction(setup->launcher, plan, tensor_.buffer(), 0, tensor_.buffer(),
                   tensor_.output_offset());
    return {[fixture = shared_from_this(), setup](Seconds about) {
              return fixture->sample(*setup, about);
            },
            [fixture = shared_from_this(), setup] { fixture->verify(*setup); }};
  }

 private:
  struct Setup {
    std::string name;
    std::unique_ptr<Kernel> kernel;
    Shape shape;
    Launcher launcher;
  };

  static void require_none(const Setup& setup, const std::optional<std::string>& fault) {
    if (fault) throw WrongResult("{} {}", setup.name, *fault);
  }

  void verify(Setup& setup) {
    last_ = nullptr;
    require_none(setup,
                 tensor_.fault_of([&] { setup.launcher.launch(*setup.kernel, setup.shape); }));
  }

  Sample sample(Setup& setup, Seconds about) {
    // A tensor that fits in cache must first move to this candidate's cores.
    if (std::exchange(last_, &setup) != &setup && !exceeds_cache_)
      setup.launcher.launch_unchecked();
    const KnownTensor::Sentinel sentinel = tensor_.random_sentinel(random_);
    tensor_.plant(sentinel);
    const Sample sample = time_passes(about, static_cast<double>(KnownTensor::traffic(problem_)),
                                      [&] { setup.launcher.launch_unchecked(); });
    require_none(setup, tensor_.remove(sentinel));
    return sample;
  }

  Device& device_;
  Problem problem_;
  bool exceeds_cache_;
  KnownTensor tensor_;
  std::mt19937_64 random_{std::random_device{}()};
  const Setup* last_ = nullptr;
};

// `problem` must be row-major. Throws BlueprintError if what the request forces can't run.
Case reduction_case(const Scope& scope, const AskedReduction& reduction, const Problem& problem) {
  validate(problem);
  const Reductions& asked = scope.request.reductions;
  Case made = reduction_result(reduction, scope.request, loop_legend);
  made.layout = block_layout(scope.machine, scope.caches, KnownTensor::traffic(problem));
  made.effort = effort_of_passes(made.layout.footprint(), scope.workers);
  const std::vector<ReduceVariant> variants = reduce_variants(scope, problem);
  const ReducePlan plan =
      plan_reduction(problem, cpu_properties(scope.workers), variants.front().strategy);
  spdlog::debug("{} starts from the {} routine: {} cubes of {} units, {} outputs to a tile",
                reduction.name, name_of(plan.blueprint.routine), plan.blueprint.cube_count.volume(),
                plan.blueprint.cube_size.volume(), plan.work.tile);
  // A forced blueprint is valid for only one cube size, so the worker count is fixed.
  if (asked.forced != Forced{})
    made.workers = FirstWorkers{std::min(plan.blueprint.cube_size.volume(), scope.workers)};

  const FirstTouch order = first_touch_in(scope, problem);
  // Version 1 filled every tensor from end to end.
  if (order != FirstTouch::end_to_end) made.result.version = 2;
  const auto open = [problem, variants, order,
                     exceeds = made.layout.exceeds_cache()](CpuContext& context) {
    const auto fixture =
        std::make_shared<ReductionFixture>(context.host(), problem, order, exceeds);
    return benchmark_of(variants, &ReduceVariant::description,
                        std::bind_front(&ReductionFixture::candidate, fixture));
  };
  made.method = Search{on_cpu(open), reduction_variants(scope.request)};
  return made;
}

bool values_add_up(std::uint64_t checksum, std::span<const Range> ranges) {
  std::uint64_t expected = 0;
  for (const Range& range : ranges) expected += range.times * pattern_sum(range.first, range.count);
  return checksum == expected;
}

// A one-dimensional reduction. Its size depends on the machine, and so is not part of its name.
Case flat_case(const Scope& scope, const AskedReduction& asked) {
  if (asked.name == "sum" && !scope.request.reductions.routine) {
    // A flat f32 sum can be sampled in windows and on each node's own memory, as `read` is.
    Case streamed = streaming_case(sum_access(), scope);
    streamed.result = reduction_result(asked, scope.request, loop_legend).result;
    streamed.depends_on = ShareOfRead{};
    return streamed;
  }
  const Layout array = scope.layout(1);
  Case flat = reduction_case(scope, asked, asked.problem(array.footprint()));
  flat.layout.capped = array.capped;
  return flat;
}

}  // namespace

Access sum_access() {
  return {.name = "sum", .sources = 1, .loop = sum_loop, .adds_up = values_add_up, .like = "read"};
}

std::vector<Case> cpu_cases(const Scope& scope) {
  std::vector<Case> cases;
  for (const AskedReduction& asked : asked_reductions(scope.request)) {
    cases.push_back(asked.shape.empty() ? flat_case(scope, asked)
                                        : reduction_case(scope, asked, asked.problem()));
  }
  return cases;
}

}  // namespace cubeprobe::probes::reduce
