#include "probes/engine/run_timeline.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/report/trust.hpp"
#include "probes/engine/time_series.hpp"

namespace cubeprobe::probes {
namespace {

// The longest that a device works before the engine checks the time, and for a request to stop.
constexpr Seconds longest_sample = std::chrono::milliseconds(200);

// No step takes longer, so a longer one held a pause that nothing announced, as in a frozen control
// group or a paused guest.
constexpr Seconds longest_step(1);

// The rounds of one phase that had a doubt.
class DoubtedRounds {
 public:
  void add(const Disturbance& round) {
    ++rounds_;
    if (round.doubts.empty()) return;
    ++doubted_;
    Kind& kind = by_warnings_[round.warnings];
    kind = {kind.rounds + 1, round};
  }

  // The commonest disturbance, if over a tenth of the rounds had any. Fewer, as from a nightly job,
  // don't move the medians by which a decline is judged.
  [[nodiscard]] const Disturbance* lasting() const {
    if (10 * doubted_ <= rounds_) return nullptr;
    const auto rounds_of = [](const auto& entry) { return entry.second.rounds; };
    return &std::ranges::max_element(by_warnings_, {}, rounds_of)->second.latest;
  }

 private:
  struct Kind {
    std::size_t rounds = 0;
    Disturbance latest;
  };

  std::size_t rounds_ = 0;
  std::size_t doubted_ = 0;
  std::map<std::vector<std::string>, Kind> by_warnings_;
};

// What has been seen so far of one phase or sensor.
struct Track {
  Result unmeasured;
  TimeSeries values;
  DoubtedRounds doubted;
  std::optional<NoFigure> failure;
  Seconds last_sample_time{};
};

Axis value_axis(const Result& result) {
  if (result.description.kind == ResultKind::sensor) return {result.id.name, result.unit};
  return {result.unit == "B/s" ? "bandwidth" : "rate", result.unit};
}

class TimelineRunner {
 public:
  TimelineRunner(const Plan& plan, const Step& step, const OpenedTimeline& opened,
                 const Instruments& instruments)
      : plan_(plan),
        step_(step),
        opened_(opened),
        instruments_(instruments),
        sampler_({.candidate =
                      [&opened](Choice choice) {
                        return Candidate{opened.phases[choice.variant].run, [] {}};
                      }},
                 instruments.clock) {
    for (Result& result : unmeasured(step)) tracks_.push_back({std::move(result)});
  }

  Outcome run() {
    try {
      fill();
      run_round();
      while (!lost_workers_ && has_time_left()) {
        report_interim();
        run_round();
      }
    } catch (const Error& error) {
      tracks_[running_].failure = no_figure_for(error, plan_);
    }
    return outcome();
  }

 private:
  // The time that the device has worked.
  Seconds elapsed() {
    const Seconds now = sampler_.now();
    elapsed_ += std::clamp(now - std::exchange(last_reading_, now), Seconds{}, longest_step);
    return elapsed_;
  }

  // Soon at first, and later after each half minute.
  void report_interim() {
    if (counted_ < next_interim_) return;
    instruments_.on_interim(outcome());
    next_interim_ = counted_ + std::min(counted_ / 2, Seconds(30));
  }

  // Time stops counting at a request to stop, so that a stopped timeline never seems whole.
  bool has_time_left() {
    if (instruments_.stop_requested()) return false;
    counted_ = std::min(elapsed(), duration_);
    return counted_ < duration_;
  }

  void fill() {
    // A guest can take seconds to touch a GiB, and most of the time is for checking it.
    const Seconds most = duration_ / 3;
    while (opened_.fill(std::min(longest_sample, most)) && elapsed() < most && has_time_left())
      show("filling " + format_size(step_.what.layout.footprint()));
    pages_ = opened_.finish_filling();
  }

  void run_round() {
    const std::size_t phases = opened_.phases.size();
    std::vector<Disturbance> disturbances;
    for (running_ = 0; running_ < phases; ++running_) disturbances.push_back(run_phase());

    const std::optional<Caution> caution = inspect();
    // A caution with doubts is about this round, and one without them is about the whole run.
    if (caution && caution->doubts.empty()) caution_ = caution;
    for (std::size_t at = 0; at < phases; ++at) {
      if (caution && !caution->doubts.empty()) {
        disturbances[at].doubts.add(caution->doubts);
        disturbances[at].warnings.push_back(caution->warning);
      }
      tracks_[at].doubted.add(disturbances[at]);
    }
    for (std::size_t at = 0; at < opened_.sensors.size(); ++at) {
      if (const auto value = opened_.sensors[at].read())
        tracks_[phases + at].values.add(elapsed(), *value);
    }
    for (running_ = 0; running_ < phases; ++running_) opened_.phases[running_].end_round();
  }

  std::optional<Caution> inspect() {
    try {
      return instruments_.inspect();
    } catch (const Error& error) {
      lost_workers_ = no_figure_for(error, plan_);
      return std::nullopt;
    }
  }

  Disturbance run_phase() {
    // A long soak has long phases, so that the device gets as hot as a real job would make it.
    const Seconds length = std::clamp(duration_ / 200, Seconds(0.02), Seconds(10));
    const Seconds end = elapsed() + length;
    DisturbanceMonitor monitor(sampler_, instruments_, plan_, step_);
    Track& track = tracks_[running_];
    Sample total;
    do {
      const Sample sample =
          sampler_.take({step_.most_workers(), running_},
                        std::clamp(end - elapsed(), length / 100, longest_sample));
      // A sample far longer than the last was suspended, and doesn't count. If all of a device's
      // passes are long, that leaves out only the first.
      const Seconds before = std::exchange(track.last_sample_time, sample.elapsed);
      if (sample.elapsed < std::max(longest_step, 4 * before)) {
        total.work += sample.work;
        total.elapsed += sample.elapsed;
      }
      opened_.between_samples();
      show(latest_rates());
    } while (has_time_left() && elapsed() < end);
    monitor.stop();
    if (total.elapsed > Seconds{}) track.values.add(elapsed(), rate(total), total.elapsed.count());
    return monitor.disturbance_of(track.unmeasured);
  }

  void show(const std::string& activity) const {
    instruments_.progress(plan_.gpu ? plan_.device() + ": " + activity : activity,
                          counted_ / duration_);
  }

  [[nodiscard]] std::string latest_rates() const {
    std::vector<std::string> rates;
    for (const Track& track : std::span(tracks_).first(opened_.phases.size())) {
      if (!track.values.empty())
        rates.push_back(format_rate(track.values.latest(), track.unmeasured.unit));
    }
    return rates.empty() ? "the first round" : joined(rates, ", ");
  }

  [[nodiscard]] Outcome outcome() const {
    Outcome outcome{.measure_time = counted_, .pages = pages_, .caution = caution_};
    const Seconds paused = instruments_.clock() - start_ - elapsed_;
    for (const Phase& phase : opened_.phases)
      outcome.results.push_back(phase_result(phase, tracks_[outcome.results.size()], paused));
    const bool had_a_round = !tracks_[opened_.phases.size() - 1].values.empty();
    for (const Sensor& sensor : opened_.sensors) {
      Result result = series_result(tracks_[outcome.results.size()], "");
      if (result.figures() == nullptr && had_a_round)
        result.outcome = NoFigure{Cause::withheld, sensor.why_missing};
      outcome.results.push_back(std::move(result));
    }
    // No phase is at fault, so each keeps its figures.
    if (lost_workers_) {
      const ResultId id{step_.id.device, step_.id.probe, "workers"};
      outcome.results.push_back(
          {.id = id, .description = with_defaults({}, id), .outcome = *lost_workers_});
    }
    return outcome;
  }

  [[nodiscard]] Result series_result(const Track& track, const std::string& variant) const {
    Result result = track.unmeasured;
    if (track.values.empty()) {
      result.outcome = NoFigure{Cause::withheld, "the soak ended before it had a figure"};
      return result;
    }
    const Series series{result.id.name, time_axis(), value_axis(result), track.values.points()};
    std::vector<double> values;
    for (const Series::Point& point : series.points) values.push_back(point.y);
    const std::size_t workers = step_.most_workers();
    result.outcome =
        Figures{.fastest = {plan_.cpus(step_, workers), variant, track.values.mean(), workers},
                .sampling = {values.size(), Seconds(series.points.back().x),
                             stats::quantile(values, 0.95), stats::relative_spread(values)},
                .charts = {.series = series}};
    return result;
  }

  [[nodiscard]] Result phase_result(const Phase& phase, const Track& track, Seconds paused) const {
    Result result = series_result(track, phase.variant);
    phase.complete(result);
    if (Figures* const figures = result.figures()) {
      if (const Disturbance* const lasting = track.doubted.lasting())
        add_disturbance(result, *figures, *lasting);
      if (evident_doubts(*figures).has(Doubt::brief))
        result.warnings.emplace_back("There was time for too few rounds; raise --duration.");
      if (paused > Seconds(2)) {
        result.warnings.push_back(fmt::format(
            "The soak was suspended for {}, which is not part of its time.", format_age(paused)));
      }
      set_against_bus(result, *figures, plan_, step_.what);
    }
    if (track.failure) set_no_figure(result, *track.failure);
    return result;
  }

  const Plan& plan_;
  const Step& step_;
  const OpenedTimeline& opened_;
  const Instruments& instruments_;
  Sampler sampler_;  // Each phase is one of its variants.
  Seconds duration_ = step_.time();
  Seconds start_ = instruments_.clock();
  Seconds last_reading_ = sampler_.now();
  Seconds elapsed_{};
  Seconds counted_{};  // As much of that as counts towards the duration.
  Seconds next_interim_{1};
  std::vector<Track> tracks_;  // One for each result.
  std::size_t running_ = 0;    // The phase whose result fails if an Error is thrown now.
  std::optional<NoFigure> lost_workers_;
  Residency pages_;
  std::optional<Caution> caution_;
};

}  // namespace

Outcome run_timeline(const Plan& plan, const Step& step, const OpenedTimeline& opened,
                     const Instruments& instruments) {
  return TimelineRunner(plan, step, opened, instruments).run();
}

}  // namespace cubeprobe::probes
