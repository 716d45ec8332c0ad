#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/verdict.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::app {
namespace {

// Returns the reports that came from baselines, unless the user has named one.
std::vector<Report> read_inputs(views::ExportInput& input, const Gate& gate) {
  const formats::Listing listing = formats::list_files(gate.candidates);
  formats::warn_of_others(listing);
  std::vector<Report> of_baselines;
  for (const std::filesystem::path& file : listing.files) {
    std::vector<formats::Saved> documents = formats::load_saved(file);
    for (formats::Saved& saved : documents) {
      const bool alone = listing.files.size() == 1 && documents.size() == 1;
      if (saved.is_baseline && gate.baseline.empty() && !alone)
        std::ranges::copy(saved.reports, std::back_inserter(of_baselines));
      if (alone) {
        input.comparison = saved.comparison;
        if (saved.is_baseline) input.bands = bands_of(saved.reports, saved.reports, gate.rules);
      } else if (saved.comparison && saved.comparison->verdict() != gate::Verdict::pass) {
        log_warning(
            fmt::format("{:?} did not pass; report it alone to see its verdict", file.string()));
      }
      std::ranges::move(saved.reports, std::back_inserter(input.reports));
    }
  }
  if (input.reports.empty() && !input.comparison) throw UsageError("the files hold no report");
  return of_baselines;
}

}  // namespace

ExitCode report_command(const Settings& settings) {
  const Gate& gate = settings.gate;
  if (gate.candidates.empty()) throw UsageError("report needs a file; see --help");
  views::ExportInput input{.from_files = true};
  std::vector<Report> baseline = read_inputs(input, gate);
  if (!gate.baseline.empty()) {
    baseline = load_baseline(gate);
    check_rules(gate.rules, baseline);
  }
  if (!baseline.empty()) input.bands = bands_of(baseline, input.reports, gate.rules);
  if (!gate.baseline.empty() && input.bands.empty()) {
    log_warning("no report of the baseline matches the newest one, so no passing range is drawn");
  }
  input.steps = steps_in(input.reports, gate.rules);

  const Outputs outputs(settings, views::Topic::reports, {.reports = input.reports});
  const views::Answer answer = std::move(input);
  return outputs.files().empty() || outputs.prints_format() ? outputs.deliver(answer)
                                                            : outputs.save(answer);
}

}  // namespace cubeprobe::app
