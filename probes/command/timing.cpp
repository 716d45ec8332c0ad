#include "probes/command/timing.hpp"

#include <random>

#include "lib/base/stats/summary.hpp"
#include "lib/machine/activity.hpp"
#include "lib/measure/pairs.hpp"

namespace cubeprobe::probes::command {

Result own_result(const ResultId& id, const Rate& rate) {
  return {.id = id,
          .unit = rate.unit,
          .description = with_defaults({.headline = true}, id),
          .outcome = Figures{{.variant = id.probe, .value = rate.value, .workers = 1}}};
}

Result command_result(const CommandOptions& options, const ResultId& id, double value) {
  Result result = own_result(id, {value, options.unit()});
  if (options.figure) result.figures()->fastest.variant = printed_variant;
  return result;
}

std::optional<Seconds> wall_time_of(const Result& result) {
  const Figures* const figures = result.figures();
  if (figures == nullptr) return std::nullopt;
  const Sampling& sampling = figures->sampling;
  if (sampling.count > 0) return sampling.span / static_cast<double>(sampling.count);
  return result.unit == "s" ? std::optional(Seconds(figures->value())) : std::nullopt;
}

Result time_command(Runner& runner, std::span<const std::string> words) {
  const ResultId id = runner.options().id_for(words);
  const std::string unit = runner.options().unit();
  Sampler sampler(benchmark_of({{}},
                               [&](Choice) {
                                 const ProgramRun run = runner.run(words);
                                 run.require_success(fmt::format("the command {:?}", id.name));
                                 return run.sample;
                               }),
                  steady_time);
  const Seconds start = sampler.now();
  std::vector<double> values{as_figure(rate(sampler.take({}, {})), unit)};
  // A long run averages its own disturbances.
  const Seconds first = sampler.now() - start;
  const std::size_t count = 1 + (first < Seconds(10) ? 2U : 0U) + (first < Seconds(1) ? 2U : 0U);
  while (values.size() < count) values.push_back(as_figure(rate(sampler.take({}, {})), unit));

  Result result = command_result(runner.options(), id, stats::quantile(values, 0.5));
  result.figures()->sampling = {
      .count = count, .span = sampler.now() - start, .spread = stats::relative_spread(values)};
  return result;
}

stats::PairedShift compare_commands(Runner& runner, const OldAndNew& asked) {
  // By default a check ends within 20 s, unless that is too short for this many pairs.
  constexpr Seconds usual_budget(19);
  constexpr double useful_pairs = 30;
  constexpr Choice old_choice{.variant = 0};
  constexpr Choice new_choice{.variant = 1};
  const Seconds start = steady_time();
  Seconds budget = asked.budget.value_or(usual_budget);
  Seconds quickest = Seconds::max();
  std::size_t runs = 0;
  const auto run_one = [&](Choice choice) {
    asked.progress(runs++, (steady_time() - start) / budget);
    const bool is_old = choice == old_choice;
    const ProgramRun run = runner.run(is_old ? asked.old_words : asked.new_words);
    run.require_success(is_old ? "the old command" : "the new command");
    quickest = std::min(quickest, run.wall);
    if (!asked.budget) budget = std::max(usual_budget, quickest * 2 * useful_pairs);
    return run.sample;
  };
  Sampler sampler(benchmark_of({{"old"}, {"new"}}, run_one), steady_time);
  // The first runs fill the page cache, and don't count.
  for (const Choice choice : {old_choice, new_choice}) sampler.take(choice, {});
  return compare_in_pairs(
             sampler, old_choice, new_choice, asked.question, [&] { return start + budget; },
             std::random_device{}())
      .value_or(stats::PairedShift{});
}

}  // namespace cubeprobe::probes::command
