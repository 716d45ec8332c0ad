#include "probes/engine/run.hpp"

#include <spdlog/spdlog.h>

#include "lib/base/error.hpp"
#include "lib/report/trust.hpp"
#include "probes/engine/run_fixed_points.hpp"
#include "probes/engine/run_search.hpp"
#include "probes/engine/run_timeline.hpp"

namespace cubeprobe::probes {
namespace {

void add_pages_and_caution(Result& result, const Outcome& outcome) {
  const Residency pages = result.footprint_bytes > 0 ? outcome.pages : Residency{};
  const std::optional<Caution>& caution = outcome.caution;
  if (caution) result.warnings.push_back(caution->warning);
  if (const double remote = pages.remote_share.value_or(0); remote > most_remote_share) {
    result.warnings.push_back(fmt::format(
        "{:.0f}% of the pages meant for one NUMA node are on another. The hardware may do better.",
        remote * 100));
  }
  Figures* const figures = result.figures();
  if (figures == nullptr) return;
  if (!figures->pages.huge) figures->pages.huge = pages.huge_page_share;
  if (!figures->pages.remote) figures->pages.remote = pages.remote_share;
  figures->doubts.add(evident_doubts(*figures));
  if (caution) figures->doubts.add(caution->doubts);
  if (caution || !figures->doubts.empty()) mark_provisional(*figures);
}

class StepRunner {
 public:
  StepRunner(const Plan& plan, Target& target, DeviceReport& device, const Calibration& cached,
             const Progress& progress, const SoakControl& control)
      : plan_(plan),
        target_(target),
        device_(device),
        cached_(cached),
        progress_(progress),
        control_(control) {}

  // `setup_time` is what starting the target took.
  Report run(Seconds setup_time) {
    spare_time_ = (setup_time + expected_time()) * spare_share;
    Report report;
    for (const Step& planned : plan_.steps) {
      const Figures* const dependency =
          planned.depends_on ? Earlier{results_}.find(*planned.depends_on) : nullptr;
      Outcome outcome = attempt(skipped_if_unready(shortened(planned), dependency != nullptr));
      report.search_time += outcome.search_time;
      report.measure_time += outcome.measure_time + outcome.spare_time_used;
      spare_time_ -= outcome.spare_time_used;
      spent_ += outcome.search_time + outcome.measure_time;
      has_a_result_ = has_a_result_ || (!planned.yardstick && planned.what.skipped() == nullptr);
      time_left_ += planned.time() - outcome.search_time - outcome.measure_time;
      if (dependency != nullptr && std::holds_alternative<ShareOfRead>(planned.what.depends_on))
        set_against_read(outcome.results.front(), *dependency);
      for (Result& result : outcome.results) {
        const bool hidden = planned.yardstick && result.status() != Status::failed;
        (hidden ? report.yardsticks : report.results).push_back(result);
        if (!preferred_placement_ && result.figures() != nullptr)
          preferred_placement_ = result.figures()->host_placement;
        results_.push_back(std::move(result));
      }
      effort_done_ += planned.what.effort;
    }
    return report;
  }

 private:
  // Disturbed samples are taken again, for up to this share of the sweep's time on top of it.
  static constexpr double spare_share = 0.5;

  [[nodiscard]] Seconds expected_time() const {
    Seconds total{};
    for (const Step& step : plan_.steps) {
      const bool skips_search =
          std::holds_alternative<Search>(step.what.method) && !reusable_entries(step).empty();
      total += skips_search ? step.allowance.measure.most : step.time();
    }
    return total;
  }

  [[nodiscard]] Step skipped_if_unready(Step step, bool has_dependency) const {
    if (step.what.skipped()) return step;
    const auto* const basis = std::get_if<BuildsOn>(&step.what.depends_on);
    if (step.what.identifies_hardware() && !device_.pinned) {
      step.what.skip("the workers are not pinned to their CPUs", Cause::withheld);
    } else if (basis != nullptr && !has_dependency) {
      // If the budget has run out, that is the better reason, and `attempt` gives it.
      if (time_to_cut_off() > Seconds{})
        step.what.skip(fmt::format("it builds on {}, which failed", basis->access));
    }
    return step;
  }

  // How much longer the sweep may go on. The first result is always finished.
  [[nodiscard]] Seconds time_to_cut_off() const {
    const auto cut_off = plan_.cut_off();
    return cut_off && has_a_result_ ? *cut_off - spent_ : Seconds::max();
  }

  // Makes up for earlier overruns, by shortening all the remaining steps in equal proportion.
  [[nodiscard]] Step shortened(Step step) const {
    const Seconds to_come = plan_.time() - spent_ - time_left_;
    if (!plan_.cut_off() || time_left_ >= Seconds{}) return step;
    const double share = std::clamp(1 + time_left_ / to_come, 0.25, 1.0);
    step.allowance.measure = {step.allowance.measure.least * share,
                              step.allowance.measure.most * share};
    return step;
  }

  Outcome attempt(const Step& step) {
    if (step.what.skipped()) return {unmeasured(step)};
    const NoFigure no_room{Cause::withheld,
                           fmt::format("the budget of {} had no room for it; raise --budget",
                                       format_time(plan_.request.budget.value_or(Seconds{})))};
    if (time_to_cut_off() <= Seconds{}) return {without_figures(step, no_room)};
    Outcome outcome;
    try {
      target_.admit(plan_, step.what);
      outcome = open_and_run(step);
    } catch (const OutOfTime&) {
      return {.results = without_figures(step, no_room), .measure_time = time_to_cut_off()};
    } catch (const Error& error) {
      return {without_figures(step, no_figure_for(error, plan_))};
    }
    if (!std::holds_alternative<Timeline>(step.what.method)) outcome.caution = target_.inspect();
    for (Result& result : outcome.results) add_pages_and_caution(result, outcome);
    spdlog::debug("{}: searched for {}, measured for {}", step.id.text(),
                  format_time(outcome.search_time), format_time(outcome.measure_time));
    return outcome;
  }

  Outcome open_and_run(const Step& step) {
    if (const auto* const method = std::get_if<Timeline>(&step.what.method)) {
      Outcome outcome =
          run_timeline(plan_, step, method->open(target_, {results_}), instruments(step, {}));
      note_huge_pages(outcome.pages);
      return outcome;
    }
    const Calibration entries = reusable_entries(step);
    Residency pages;
    const auto open = [&](const auto& method) {
      const Seconds start = target_.now();
      auto ready = method.open(target_, {results_});
      spdlog::debug("{}: filled {} in {}", step.id.text(),
                    format_size(step.what.layout.footprint()), format_time(target_.now() - start));
      if (!step.what.layout.shares.empty()) pages = target_.residency();
      note_huge_pages(pages);
      pages = ready.pages.value_or(pages);
      return ready;
    };
    Outcome outcome;
    if (const auto* const method = std::get_if<FixedPoints>(&step.what.method)) {
      const PointSet point_set = open(*method);
      outcome = run_fixed_points(plan_, step, point_set, entries, instruments(step, {}));
    } else {
      outcome = search(step, open(std::get<Search>(step.what.method)), entries);
    }
    outcome.pages = pages;
    return outcome;
  }

  [[nodiscard]] Outcome search(const Step& step, OpenedSearch opened,
                               const Calibration& entries) const {
    const auto entry = entries.empty() ? std::nullopt : std::optional(entries.begin()->second);
    const Seconds time = search_time(step.allowance, time_left_);
    Outcome outcome = run_search(plan_, step, std::move(opened.benchmark), entry, time,
                                 instruments(step, entry ? Seconds{} : time));
    if (Figures* const figures = outcome.results.front().figures();
        figures != nullptr && opened.complete)
      opened.complete(*figures);
    return outcome;
  }

  // The device's share of huge pages is the lowest that any case had.
  void note_huge_pages(const Residency& pages) {
    if (const auto share = pages.huge_page_share)
      device_.huge_page_share = std::min(*share, device_.huge_page_share.value_or(1));
  }

  [[nodiscard]] Calibration reusable_entries(const Step& step) const {
    Calibration found;
    const Conditions& now = device_.conditions;
    for (const Result& result : unmeasured(step)) {
      const auto entry = cached_.find(result.id);
      if (entry != cached_.end() && entry->second.version == result.version &&
          reusable(entry->second, {now.power_source, now.governor, result.exceeds_cache})) {
        found.insert(*entry);
      }
    }
    return found;
  }

  [[nodiscard]] Instruments instruments(const Step& step, Seconds search) const {
    double total = 0;
    for (const Step& each : plan_.steps) total += each.what.effort;
    const auto show_progress = [this, &step, search, total, start = steady_time()] {
      const double part =
          std::min(1.0, (steady_time() - start) / (search + step.allowance.measure.most));
      progress_(plan_.gpu ? step.id.text() : step.id.probe + "/" + step.id.name,
                (effort_done_ + part * step.what.effort) / total);
    };
    SamplerOptions sampling{.after_each_sample = show_progress,
                            .most = time_to_cut_off(),
                            .spare_time = spare_time_,
                            .under_quota = plan_.machine.limits.quota.has_value(),
                            .preferred_placement = preferred_placement_};
    if (is_guest(device_) && device_.pinned && step.most_workers() > 1)
      sampling.witness = [this] { return target_.witness_placement(); };
    return {[this] { return target_.now() - target_.compile_time(); },
            [this, &step] { return target_.activity(plan_, step); },
            sampling,
            target_.next_seed(),
            [this] { return target_.inspect(); },
            control_.stop_requested,
            [this](Outcome so_far) {
              for (Result& result : so_far.results) add_pages_and_caution(result, so_far);
              control_.on_interim({.measure_time = so_far.measure_time,
                                   .devices = {device_},
                                   .results = std::move(so_far.results)});
            },
            progress_};
  }

  const Plan& plan_;
  Target& target_;
  DeviceReport& device_;
  const Calibration& cached_;
  const Progress& progress_;
  const SoakControl& control_;
  std::vector<Result> results_;  // Includes the hidden yardstick results.
  Seconds time_left_{};          // What the steps so far did not use of their allowances.
  Seconds spent_{};
  Seconds spare_time_{};
  // Figures of one placement can be compared with each other, so all aim for that of the first.
  std::optional<HostPlacement> preferred_placement_ = plan_.preferred_placement;
  bool has_a_result_ = false;
  double effort_done_ = 0;
};

}  // namespace

Report run_plan(const Plan& plan, Target& target, DeviceReport device, const Calibration& cached,
                const Progress& progress, const SoakControl& control) {
  const Seconds start = target.now();
  if (plan.footprint() > 0) progress(fmt::format("filling {}", format_size(plan.footprint())), 0);
  const Plan started = target.start(plan, device);
  Report report =
      StepRunner(started, target, device, cached, progress, control).run(target.now() - start);
  report.setup_time = target.now() - start - report.search_time - report.measure_time;
  report.devices.push_back(std::move(device));
  return report;
}

}  // namespace cubeprobe::probes
