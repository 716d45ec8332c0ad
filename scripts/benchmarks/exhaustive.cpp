// Tries every variant on every worker count, and sets the best against what some sweeps chose.
// Usage: exhaustive ACCESS WORKERS:VARIANT...
// It prints the best, and then for each choice a line of its rate and the best's, in turns. Each
// line starts with the latency of the placement that it is of, or with 0.
#include <algorithm>
#include <cstdio>
#include <random>

#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/discover.hpp"
#include "lib/measure/placed_rounds.hpp"
#include "probes/engine/plan.hpp"
#include "probes/support/cpu/host_context.hpp"

namespace cubeprobe::probes {
namespace {

struct Rates {
  std::map<Choice, std::vector<double>> of_choice;
  double latency = 0;
};

// Each round is of one placement, and all those that are kept are of the commonest.
Rates in_turns(Sampler& sampler, std::vector<Choice> choices, std::size_t count, Seconds each) {
  std::mt19937 chance(std::random_device{}());
  std::ranges::shuffle(choices, chance);
  for (const Choice choice : choices) sampler.prepare(choice);
  PlacedRounds rounds(sampler, choices, [each](Choice) { return each; });
  do {
    rounds.add_round(chance() % choices.size());
  } while (rounds.samples().front().size() < count);
  Rates rates{.latency = rounds.provenance().placement.value_or(HostPlacement{}).latency.count()};
  for (std::size_t slot = 0; const std::vector<Sample>& taken : rounds.samples())
    std::ranges::transform(taken, std::back_inserter(rates.of_choice[choices[slot++]]), rate);
  return rates;
}

std::vector<Choice> leaders(const Rates& rates, std::size_t most) {
  std::vector<Choice> choices;
  for (const auto& [choice, values] : rates.of_choice) choices.push_back(choice);
  std::ranges::sort(choices, std::greater{},
                    [&](Choice each) { return stats::quantile(rates.of_choice.at(each), 0.5); });
  choices.resize(std::min(most, choices.size()));
  return choices;
}

void compare_choices(const std::string& access, std::span<char*> chosen) {
  constexpr Seconds millisecond(1e-3);
  const Machine machine = usable_machine(discover_topology(), read_limits(), {});
  const Plan plan = make_plan(machine, {{access == "sum" ? "reduce" : "bandwidth"}, {access}});
  const Case& what = plan.steps.back().what;
  const std::span<const Cpu> cpus = first_cpus(machine, plan.most_workers);
  Pool pool(cpu_ids(cpus), {});
  const Pool::CallerPin caller_pin(pool);
  HostContext context(pool, cpus, {what.layout});
  SamplerOptions options;
  if (cpus.size() > 1) options.witness = [&] { return context.witness_placement(); };
  Sampler sampler(std::get<Search>(what.method).open(context, {}).benchmark, steady_time, options);
  const std::vector<Variant>& variants = sampler.variants();

  std::vector<Choice> choices;
  for (std::size_t workers = 1; workers <= cpus.size(); ++workers) {
    for (std::size_t variant = 0; variant < variants.size(); ++variant)
      choices.push_back({workers, variant});
  }
  choices = leaders(in_turns(sampler, choices, 7, 2 * millisecond), 24);
  choices = leaders(in_turns(sampler, choices, 25, 2 * millisecond), 6);
  const Rates finals = in_turns(sampler, choices, 60, 3 * millisecond);
  const Choice best = leaders(finals, 1).front();
  fmt::print("{} {}:{}\n", finals.latency, best.workers, variants[best.variant].name);

  for (const char* const word : chosen) {
    const std::vector<std::string> parts = split(word, ':');
    const auto variant = std::ranges::find(variants, parts.back(), &Variant::name);
    const Choice choice{parse_count(parts.front()),
                        static_cast<std::size_t>(variant - variants.begin())};
    // Afresh, since the samples that made the best win are biased upward.
    const Rates rates = in_turns(sampler, {choice, best}, 40, 5 * millisecond);
    fmt::print("{} ", rates.latency);
    for (std::size_t at = 0; at < 40; ++at)
      fmt::print("{} {} ", rates.of_choice.at(choice)[at], rates.of_choice.at(best)[at]);
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace cubeprobe::probes

int main(int argc, char** argv) try {
  const std::span words(argv, static_cast<std::size_t>(argc));
  if (words.size() < 3) throw std::invalid_argument("usage: exhaustive ACCESS WORKERS:VARIANT...");
  cubeprobe::probes::compare_choices(words[1], words.subspan(2));
} catch (const std::exception& error) {
  std::ignore = std::fputs(error.what(), stderr);
  return 2;
}
