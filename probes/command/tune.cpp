#include "probes/command/tune.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/stats/summary.hpp"
#include "lib/measure/hill_climb.hpp"
#include "lib/measure/pairs.hpp"
#include "probes/command/settings.hpp"

namespace cubeprobe::probes::command {
namespace {

// A gain is claimed from 1.5%, and the proof goes on until it could not be 3%.
constexpr stats::PairedQuestion worthwhile_gain{.threshold = 0.015, .rule_out = 0.03};
// The runs to keep time for: the proof's, and the search's for each doubling of the CPUs.
constexpr double runs_to_prove = 16;
constexpr double runs_per_doubling = 8;
// Among noisier runs the search may have passed over the best setting.
constexpr double most_noise_for_an_answer = 0.15;

class Tuner {
 public:
  Tuner(const Tunable& program, const Machine& machine, const TuneOptions& options)
      : program_(program),
        machine_(machine),
        options_(options),
        space_(machine),
        sampler_(
            benchmark_of(space_.variants(), [this](Choice choice) { return sample_of(choice); }),
            program.clock) {}

  Tuning tune() {
    find_reference();
    const double doublings = std::log2(static_cast<double>(full_launch(machine_)));
    tuning_.useful_budget = usual_time_ * (runs_to_prove + runs_per_doubling * (1 + doublings));
    if (!options_.budget) budget_ = std::max(budget_, tuning_.useful_budget);
    if (!huge_pages_help()) space_.leave_out_huge_pages();

    ClimbOutcome found = search();
    const Choice fastest = found.fastest.value_or(reference_);
    std::optional<stats::PairedShift> proof;
    if (fastest != reference_ && fastest != like_reference()) {
      proof = compare_in_pairs(
          sampler_, fastest, reference_, worthwhile_gain, [&] { return start_ + budget_; },
          options_.seed);
    }
    if (fastest == like_reference()) found.shares[reference_] = 1;
    if (proof) found.shares[reference_] = std::exp(-proof->shift);
    set_ranked_speeds(found.shares, fastest, proof);
    conclude(fastest, proof);
    if (tuning_.outcome == Tuning::Outcome::no_gain && found.noise > most_noise_for_an_answer)
      tuning_.outcome = Tuning::Outcome::unproved;
    if (tuning_.outcome != Tuning::Outcome::gain && !found.complete)
      tuning_.outcome = Tuning::Outcome::out_of_time;
    return tuning_;
  }

 private:
  struct Record {
    std::vector<double> speeds;
    std::optional<double> ranked_speed;  // Free of the machine's drift, if the search ranked it.
    std::size_t runs = 0;
    std::string failure;
  };

  ProgramRun run(Choice choice) {
    const ProgramSetting setting = space_.setting_of(choice);
    const Seconds left = start_ + budget_ - sampler_.now();
    options_.progress(setting, 1 - left / budget_);
    const Seconds most =
        usual_time_ > Seconds{} ? std::max({left, 3 * usual_time_, Seconds(1)}) : Seconds::max();
    ProgramRun made = program_.run(advise(machine_, setting), most);
    Record& record = records_[choice];
    ++record.runs;
    ++tuning_.runs;
    if (made.failure.empty()) {
      record.speeds.push_back(rate(made.sample));
    } else {
      record.failure = made.failure;
    }
    return made;
  }

  // A setting is to blame for a failure only if the reference still works.
  Sample sample_of(Choice choice) {
    ProgramRun made = run(choice);
    if (made.failure.empty() || (is_known_to_repeat_ && choice != reference_)) return made.sample;
    is_known_to_repeat_ = true;
    if (choice != reference_) made = run(reference_);
    made.require_success(fmt::format(
        "the command {:?} must be safe to repeat, but it worked once and then", program_.name));
    return {};
  }

  // A program may refuse a thread for each CPU, or lack the memory for them, and work with fewer.
  void find_reference() {
    const ProgramRun first = run(reference_);
    ProgramRun last = first;
    // A hang or a missing figure is seldom due to the threads, and fewer make each try slower.
    const std::size_t least =
        first.status.value_or(0) != 0 ? 1 : std::max<std::size_t>(full_launch(machine_) / 4, 1);
    for (std::size_t threads = full_launch(machine_) / 2; threads >= least && !last.failure.empty();
         threads /= 2) {
      reference_ = {threads};
      last = run(reference_);
    }
    if (!last.failure.empty())
      first.require_success(fmt::format("the command {:?}", program_.name));
    usual_time_ = last.wall;
    usual_page_faults_ = last.page_faults;
  }

  // With "{threads}", a plain start is no different from a thread on every CPU.
  [[nodiscard]] Choice like_reference() const {
    const bool is_alike =
        program_.takes_threads && reference_ == SettingSpace::plain_start && !shares_cpus(machine_);
    return is_alike ? Choice{full_launch(machine_)} : reference_;
  }

  ClimbOutcome search() {
    const Seconds left = std::max(start_ + budget_ - sampler_.now(), Seconds{});
    const Seconds for_proof = std::clamp(usual_time_ * runs_to_prove, left / 4, left / 2);
    return hill_climb(sampler_,
                      {space_.scans(options_.likely_threads), usual_time_,
                       [this](Choice choice) { return space_.canonical(choice); }},
                      start_ + budget_ - for_proof, options_.seed);
  }

  // A program may have an allocator of its own, or ask for huge pages already. Those that it gets
  // show as fewer page faults.
  bool huge_pages_help() {
    if (!options_.may_get_huge_pages || sampler_.now() + usual_time_ > start_ + budget_)
      return false;
    const std::size_t threads = reference_.workers > 0 ? reference_.workers : full_launch(machine_);
    const Choice choice = space_.choice_of({.threads = threads, .huge_pages = true});
    const ProgramRun made = run(choice);
    if (!made.failure.empty()) return false;
    records_.erase(choice);
    usual_time_ = std::min(usual_time_, made.wall);
    constexpr std::uint64_t pages_in_a_huge_one = 512;
    return made.page_faults + std::max(usual_page_faults_ / 10, pages_in_a_huge_one) <
           usual_page_faults_;
  }

  // Settings ran at different times, so only their shares of the fastest one can be compared. The
  // search's own runs of that one are biased upward, and the proof's are not.
  void set_ranked_speeds(const std::map<Choice, double>& shares, Choice fastest,
                         const std::optional<stats::PairedShift>& proof) {
    if (shares.empty()) return;
    const double speed =
        proof ? std::exp(-proof->reference) : stats::quantile(records_.at(fastest).speeds, 0.5);
    for (const auto& [choice, share] : shares) records_.at(choice).ranked_speed = speed * share;
  }

  [[nodiscard]] TriedSetting tried(Choice choice) const {
    const Record& record = records_.at(choice);
    const ProgramSetting setting = space_.setting_of(choice);
    TriedSetting found{setting, advise(machine_, setting), record.runs, {}, record.failure};
    if (record.failure.empty())
      found.value = as_figure(record.ranked_speed.value_or(stats::quantile(record.speeds, 0.5)),
                              program_.unit);
    return found;
  }

  void conclude(Choice fastest, const std::optional<stats::PairedShift>& proof) {
    using enum stats::PairedShift::Answer;
    const bool has_failed = !tried(fastest).value;
    const auto alike = records_.find(like_reference());
    if (like_reference() != reference_ && alike != records_.end() &&
        alike->second.failure.empty()) {
      records_.at(reference_).runs += alike->second.runs;
      records_.erase(alike);
    }
    for (const auto& [choice, record] : records_) tuning_.tried.push_back(tried(choice));
    tuning_.time = sampler_.now() - start_;
    tuning_.best = tuning_.reference = tried(reference_);
    if (has_failed || (proof && proof->answer == open)) tuning_.outcome = Tuning::Outcome::unproved;
    if (!proof) return;
    tuning_.pairs = proof->pairs;
    if (proof->answer != slower) return;
    tuning_.outcome = Tuning::Outcome::gain;
    tuning_.best = tried(fastest);
    tuning_.gain = std::expm1(proof->shift);
    tuning_.least_gain = std::expm1(proof->shift - proof->margin);
    tuning_.most_gain = std::expm1(proof->shift + proof->margin);
  }

  const Tunable& program_;
  const Machine& machine_;
  const TuneOptions& options_;
  SettingSpace space_;
  Sampler sampler_;
  Seconds start_ = sampler_.now();
  Seconds budget_ = options_.budget.value_or(usual_tuning_budget);
  Choice reference_ = SettingSpace::plain_start;
  bool is_known_to_repeat_ = false;
  Seconds usual_time_{};
  std::uint64_t usual_page_faults_ = 0;
  std::map<Choice, Record> records_;
  Tuning tuning_{program_.name, program_.unit};
};

}  // namespace

Tuning tune(const Tunable& program, const Machine& machine, const TuneOptions& options) {
  return Tuner(program, machine, options).tune();
}

}  // namespace cubeprobe::probes::command
