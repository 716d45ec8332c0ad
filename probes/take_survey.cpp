#include "probes/take_survey.hpp"

#include <algorithm>

#include "lib/measure/rounds.hpp"

namespace cubeprobe {
namespace {

Source source_of(const Step& step, const Calibration& cached, const std::string& id,
                 const Point& point) {
  if (step.what.forced) return Source::forced;
  const auto entry = cached.find(id);
  const bool known = entry != cached.end() && entry->second.fastest.variant == point.variant &&
                     entry->second.fastest.workers == point.workers;
  return known ? Source::cache : Source::search;
}

}  // namespace

Outcome take_survey(const Plan& plan, const Step& step, const Survey& survey,
                    const Calibration& cached, const Instruments& instruments) {
  Outcome outcome{unmeasured(step)};
  // To the sampler, each station is a variant.
  std::vector<Choice> choices;
  for (const Station& station : survey.stations)
    choices.push_back({station.workers, choices.size()});
  Sampler sampler({{}, [&](Choice choice) { return survey.stations[choice.variant].candidate; }},
                  instruments.clock, instruments.after_each_sample);
  const Watch watch(sampler, instruments, plan.machine.topology);
  const Seconds start = sampler.now();
  Rounds rounds;
  try {
    rounds = measure_in_rounds(sampler, choices, step.allowance.measure.most, instruments.seed);
  } catch (const WrongResult& error) {
    mark_failed(outcome, error);
  }
  outcome.measure_time = sampler.now() - start;
  if (rounds.samples.empty()) return outcome;
  const Disturbance disturbance = watch.so_far();

  std::vector<double> medians;
  std::vector<double> undisturbed;
  for (const Choice choice : choices) {
    medians.push_back(figure_of(outcome.results.front(), rounds.median_rate(choice.variant)));
    undisturbed.push_back(rounds.undisturbed_rate(choice.variant));
  }
  std::vector<Reading> readings = survey.read(medians);
  if (survey.annotate) survey.annotate(readings.front(), undisturbed);
  for (std::size_t index = 0; index < outcome.results.size(); ++index) {
    const Reading& reading = readings.at(index);
    Result& result = outcome.results[index];
    if (reading.skip_reason) {
      result.warnings.clear();
      result.status = Status::skipped;
      result.reason = reading.skip_reason;
      continue;
    }
    std::ranges::copy(reading.warnings, std::back_inserter(result.warnings));
    const Estimate estimate = rounds.estimate(reading.stations);
    const Point point{cpu_ids(cpus_of(plan.machine.topology.cpus, reading.crew)), reading.variant,
                      figure_of(result, estimate.rate),
                      plan.gpu ? plan.most_workers : reading.crew.size()};
    add_quality(result,
                {.source = source_of(step, cached, result.id, point),
                 .fastest = point,
                 .saturating = point,
                 .shapes = {point},
                 .charts = reading.charts,
                 .span = rounds.span,
                 .brief = rounds.few()},
                estimate, disturbance, plan, step);
  }
  return outcome;
}

}  // namespace cubeprobe
