#include "probes/engine/plan.hpp"

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"
#include "lib/machine/placement.hpp"
#include "probes/engine/even_counts.hpp"

namespace cubeprobe::probes {
namespace {

SearchSpace search_space(const Machine& machine, const Request& request) {
  const std::size_t full = full_launch(machine);
  if (!request.workers) {
    const std::span<const Cpu> order = first_cpus(machine, full);
    return {halvings(full), landmarks(order), true, even_counts(order), lesser_halvings(full)};
  }
  if (request.workers->empty()) return {.shapes = {full}, .refine = false};
  const std::size_t most = std::ranges::max(*request.workers);
  if (most > machine.topology.cpus.size()) {
    throw UsageError("--workers {} is more than the {} that may be used", most,
                     counted(machine.topology.cpus.size(), "CPU"));
  }
  return {.shapes = *request.workers, .refine = false};
}

std::vector<std::string> size_warnings(const Layout& layout) {
  std::vector<std::string> warnings;
  if (layout.capped) {
    warnings.emplace_back("The footprint is capped at half of the memory, or of its limit.");
  }
  const auto small = std::ranges::find_if_not(layout.shares, &Share::exceeds_cache);
  if (small == layout.shares.end()) return warnings;
  if (small->memory_side_bytes > 0) {
    warnings.push_back(fmt::format(
        "The arrays are less than {} times the {} memory-side cache, so the figure is that cache's "
        "and not memory's.",
        cache_multiple, format_size(small->memory_side_bytes)));
  } else {
    warnings.push_back(fmt::format(
        "The arrays are less than {} times the {} of cache, so the figure may be the cache's and "
        "not memory's.",
        cache_multiple, format_size(small->cache_bytes)));
  }
  return warnings;
}

SearchSpace space_for(const Case& what, SearchSpace space) {
  if (const auto* const swept = std::get_if<SweptWorkers>(&what.workers)) {
    space.refine = space.refine && swept->refine;
    if (!swept->draws_rise) space.rise.clear();
    return space;
  }
  const auto* const first = std::get_if<FirstWorkers>(&what.workers);
  const std::size_t count = first == nullptr ? what.chosen_workers().size() : first->count;
  return count == 0 ? space : SearchSpace{.shapes = {count}, .refine = false};
}

// Says so if CPUs are left out, or a few workers' figure would be taken for a whole node's.
void note_unused_cpus(Case& what, const Plan& plan) {
  const std::size_t usable = plan.machine.topology.cpus.size();
  if (!what.identifies_hardware() || plan.most_workers == usable) return;
  const std::string cause =
      fmt::format("{} allows only {} of the {} CPUs",
                  plan.most_workers == full_launch(plan.machine) ? "the CPU quota" : "--workers",
                  plan.most_workers, usable);
  if (const NoFigure* const why = what.skipped()) {
    what.skip(why->reason + ", and " + cause, Cause::withheld);
  } else if (std::holds_alternative<FixedPoints>(what.method)) {
    what.warnings.push_back(fmt::format("It leaves out part of the machine, since {}.", cause));
  }
}

// Adds cases to a plan, each after the step that it depends on.
struct Planner {
  Plan& plan;
  SearchSpace space;

  [[nodiscard]] std::vector<Case> cases_of(const Probe& probe, const Request& request) const {
    if (plan.gpu && probe.gpu_cases != nullptr) return probe.gpu_cases({request, *plan.gpu});
    if (plan.gpu || probe.cpu_cases == nullptr) return {};
    return probe.cpu_cases({request, plan.machine, plan.most_workers});
  }

  void add(const Probe& probe, Case what) const {
    note_unused_cpus(what, plan);
    Step step = step_of(probe, std::move(what));
    if (step.what.skipped() == nullptr) step.depends_on = add_dependency(step.what);
    plan.steps.push_back(std::move(step));
  }

  [[nodiscard]] Step step_of(const Probe& probe, Case what) const {
    const auto* const search = std::get_if<Search>(&what.method);
    Step step{
        .id = {plan.device(), probe.name, what.result.name},
        .space = space_for(what, space),
        .forced = (search != nullptr && search->variants == Search::Variants::forced_by_user) ||
                  (!plan.gpu && (plan.request.workers || plan.request.isa))};
    if (!what.result.working_set && !what.layout.shares.empty()) {
      step.warnings = size_warnings(what.layout);
      if (!plan.gpu) {
        std::ranges::copy(
            memory_warnings(plan.machine, first_cpus(plan.machine, plan.most_workers)),
            std::back_inserter(step.warnings));
      }
    }
    if (std::holds_alternative<FirstWorkers>(what.workers) && !space.refine &&
        space.shapes != step.space.shapes) {
      step.warnings.push_back(fmt::format("It runs on {} only, whatever --workers lists.",
                                          counted(step.space.shapes.front(), "worker")));
    }
    step.what = std::move(what);
    return step;
  }

  // Gives the id of the step that the case depends on, which is added if the plan lacks it.
  [[nodiscard]] std::optional<ResultId> add_dependency(const Case& what) const {
    if (std::holds_alternative<std::monostate>(what.depends_on)) return {};
    const auto* const basis = std::get_if<BuildsOn>(&what.depends_on);
    Request request = plan.request;
    request.accesses = {basis == nullptr ? "read" : basis->access};
    // Data that fits in cache is set against a read of its own size.
    const bool own_size =
        basis == nullptr && !request.size && !what.layout.capped && !what.layout.exceeds_cache();
    if (own_size) {
      // Round the size, so that all ops on a tensor share one read. Each worker needs some lines.
      request.size = leading_bits(
          std::max(what.layout.footprint(), 4 * kib * (plan.gpu ? 1 : plan.most_workers)), 4);
    }
    const Probe& bandwidth = *std::ranges::find(all_probes(), "bandwidth", &Probe::name);
    Case access = cases_of(bandwidth, request).front();
    if (own_size) access.result.name += fmt::format("-{}", access.layout.footprint());
    Step step = step_of(bandwidth, std::move(access));
    step.yardstick = true;
    if (std::ranges::count(plan.steps, step.id, &Step::id) == 0) plan.steps.push_back(step);
    return step.id;
  }
};

void allot_time(Plan& plan, std::optional<Seconds> budget) {
  const auto effort = [](const Step& step) { return step.what.skipped() ? 0 : step.what.effort; };
  double total = 0;
  for (const Step& step : plan.steps) total += effort(step);
  const auto& quota = plan.machine.limits.quota;
  for (Step& step : plan.steps) {
    if (step.what.skipped()) continue;
    const auto* const search = std::get_if<Search>(&step.what.method);
    const Pace pace = search == nullptr ? Pace::moderate : search->pace;
    step.allowance =
        allot(budget ? std::optional(*budget * effort(step) / total) : std::nullopt, effort(step),
              plan.gpu ? 1 : plan.most_workers, quota ? std::optional(quota->period) : std::nullopt,
              plan.gpu ? Pace::patient : pace);
    if (search == nullptr || (budget && search->variants == Search::Variants::one)) {
      step.allowance = mostly_measuring(step.allowance);
    }
  }
}

// Shortens every step alike, but keeps a measurement long enough to cache if its share allows.
void limit_time(Plan& plan, Seconds limit) {
  const double share = limit * 0.97 / plan.time();
  if (share >= 1) return;
  for (Step& step : plan.steps) {
    const Seconds each = step.time() * share;
    const MeasureTime measure = step.allowance.measure;
    const Seconds most =
        std::max(measure.most * share, std::min({measure.most, worth_keeping, each * 0.75}));
    if (!step.what.skipped())
      step.allowance = {each - most, {measure.least * (most / measure.most), most}};
  }
}

// The smallest array that some step assumes is too large for the caches.
std::optional<Layout> layout_to_confirm(const Plan& plan) {
  std::vector<Layout> beyond = plan.layouts();
  std::erase_if(beyond, [](const Layout& each) { return !each.exceeds_cache(); });
  if (beyond.empty()) return std::nullopt;
  std::erase_if(beyond, [](const Layout& each) { return !each.in_arena; });
  if (beyond.empty()) beyond = {Scope{plan.request, plan.machine, plan.most_workers}.layout(1)};
  for (Layout& each : beyond) each.arrays = 1;
  const Layout& smallest = *std::ranges::min_element(beyond, {}, &Layout::footprint);
  return smallest.exceeds_cache() ? std::optional(smallest) : std::nullopt;
}

void force_steps(Plan& plan, std::optional<Seconds> limit) {
  plan.repeats = true;
  plan.repeat_limit = limit;
  Seconds measuring{};
  for (const Step& step : plan.steps) measuring += step.allowance.measure.most;
  const double scale = limit && *limit < measuring ? *limit / measuring : 1;
  for (Step& step : plan.steps) {
    step.forced = true;
    const auto [search, measure] = step.allowance;
    step.allowance = {search * scale, {measure.least * scale, measure.most * scale}};
  }
}

}  // namespace

std::vector<Cpu> Plan::workers(const Step& step, std::size_t count) const {
  if (gpu) return {};
  const WorkerSet chosen = step.what.chosen_workers();
  return cpus_of(machine.topology.cpus, chosen.empty() ? first_workers(count) : chosen);
}

std::vector<Layout> Plan::layouts() const {
  std::vector<Layout> all;
  for (const Step& step : steps) {
    if (!step.what.skipped() && !step.what.layout.shares.empty()) all.push_back(step.what.layout);
  }
  if (to_confirm) all.push_back(*to_confirm);
  return all;
}

Seconds Plan::time() const {
  Seconds total{};
  for (const Step& step : steps) total += step.time();
  return total;
}

std::optional<Seconds> Plan::cut_off() const {
  if (!request.budget || repeats) return std::nullopt;
  // Without the half second, the results of a tiny budget would depend on chance.
  return std::max(*request.budget * 1.06, Seconds(0.5));
}

Bytes Plan::footprint() const {
  Bytes largest = 0;
  for (const Layout& layout : layouts()) largest = std::max(largest, layout.footprint());
  return largest;
}

Plan make_plan(const Machine& machine, const Request& request, const std::optional<GpuFacts>& gpu) {
  const SearchSpace space =
      gpu ? SearchSpace{.shapes = {gpu->properties.usual_cube_units}, .refine = false}
          : search_space(machine, request);
  Plan plan{.machine = machine,
            .most_workers = std::ranges::max(space.shapes),
            .gpu = gpu,
            .request = request};
  if (gpu) {
    if (!gpu->is_cpu) plan.machine.limits.quota.reset();
    if (gpu->bus_rate) plan.memory_spec = {"its memory's bus", *gpu->bus_rate};
  } else {
    plan.memory_spec = request.memory_spec;
    plan.caches = Scope{request, machine, plan.most_workers}.caches;
  }
  const Planner planner{plan, space};
  for (const Probe& probe : probes_of(request)) {
    for (Case& what : planner.cases_of(probe, request)) planner.add(probe, std::move(what));
  }
  if (const auto duration = request.duration) {
    for (Step& step : plan.steps) step.allowance.measure = {*duration, *duration};
    return plan;
  }
  if (!gpu) plan.to_confirm = layout_to_confirm(plan);
  allot_time(plan, request.budget);
  if (request.time_limit) limit_time(plan, *request.time_limit);
  return plan;
}

Plan resized_for(const Plan& plan, Bytes cache_bytes) {
  Request request = plan.request;
  request.cache_bytes = cache_bytes;
  Plan resized = make_plan(plan.machine, request);
  if (plan.repeats) force_steps(resized, plan.repeat_limit);
  resized.preferred_placement = plan.preferred_placement;
  return resized;
}

void plan_as_repeat(Plan& plan, const Report& repeated, std::optional<Seconds> limit) {
  force_steps(plan, limit);
  if (const auto placements = placements_in(repeated); !placements.empty())
    plan.preferred_placement = placements.front();
}

void require_free_memory(const Plan& plan) {
  for (const Layout& layout : plan.layouts()) {
    std::vector<MemoryNeed> needs;
    for (const Share& share : layout.shares)
      needs.push_back({share.node, share.array_bytes * layout.arrays});
    require_free_memory(plan.machine, needs, plan.most_workers);
  }
}

}  // namespace cubeprobe::probes
