// One report on one screen: the machine, the figures, what is wrong, and what to do next.
#include <algorithm>
#include <utility>

#include "lib/base/text.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/io/views/layout/remarks.hpp"
#include "lib/io/views/terminal/terminal.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe::views {
namespace {

// A report as small as a default sweep's fits the smallest terminal.
std::size_t lines_for(const Report& report) {
  constexpr std::size_t most_results = 5;
  const bool is_small =
      report.results.size() <= most_results &&
      std::ranges::count(report.results, ResultKind::memory_sweep, [](const Result& each) {
        return each.description.kind;
      }) == std::ssize(report.results);
  return is_small ? small_screen_lines : screen_lines;
}

// The first table of rates against workers, and then the other main results. Returns their number.
std::size_t add_main_figures(Document& document, const Report& report) {
  constexpr std::size_t most_rows = 10;
  std::span<const Result> first = table_groups(report.results).front();
  const bool leads = first.front().description.kind == ResultKind::memory_sweep &&
                     measured_twins(first.front(), report).size() == 1;
  first = first.first(leads ? std::min(first.size(), most_rows) : 0);
  const std::vector<const Result*> others = main_results(report, first.size());
  std::map<std::string, std::vector<std::string>> ids_by_model;
  for (const DeviceReport& device : std::span(report.devices).subspan(1))
    ids_by_model[device.name].push_back(device.id);
  for (const auto& [model, ids] : ids_by_model)
    document.add(Text{fmt::format("{}: {}", some_of(ids, 3), model), Tone::strong});
  document.add(group_table(first, Depth::summary));
  document.add(headline_table(others, report));
  return first.size() + others.size();
}

class Summary {
 public:
  explicit Summary(const Report& report) : report_(report) {
    for (const Finding& finding : health_.findings) findings_.push_back(finding_text(finding));
  }

  // To fit, it gives up the lesser results, and then the remarks that matter least.
  Document fitted() {
    add_all_tables(figures_, report_, Depth::summary);
    figures_.append({chart_sections(report_, Room::screen)});
    if (!fits() && lines_for(report_) == screen_lines) {
      figures_ = {};
      hidden_results_ = report_.results.size() - add_main_figures(figures_, report_);
    }
    while (!fits() && shorten()) {
    }
    return laid_out();
  }

 private:
  [[nodiscard]] bool fits() const {
    return std::cmp_less_equal(std::ranges::count(terminal_text(laid_out()), '\n'),
                               lines_for(report_));
  }

  // The findings come in order of their severity, and a fault's message always stays.
  bool shorten() {
    const auto explained = std::ranges::find_if(
        findings_.rbegin(), findings_.rend(), [](const Text& each) { return !each.more.empty(); });
    const bool is_lesser = !findings_.empty() && findings_.back().tone != Tone::bad;
    if (explained != findings_.rend() && warnings_.size() <= 1) {
      explained->more.clear();
    } else if (is_lesser && warnings_.size() <= 1 && findings_.size() > 1) {
      findings_.pop_back();
      ++hidden_remarks_;
    } else if (!warnings_.empty()) {
      warnings_.pop_back();
      ++hidden_remarks_;
    } else {
      return false;
    }
    is_shortened_ = true;
    return true;
  }

  [[nodiscard]] std::string next_step() const {
    std::vector<std::string> hidden;
    if (hidden_results_ > 0) hidden.push_back(counted(hidden_results_, "more result"));
    if (hidden_remarks_ > 0) hidden.push_back(counted(hidden_remarks_, "more remark"));
    if (!hidden.empty())
      return fmt::format("add --details for {}, or --output FILE.html.", joined(hidden, " and "));
    if (is_shortened_) return "add --details for what to do about each finding.";
    if (doubts_.has(Doubt::throttled))
      return "raise the CPU quota, or stop the work that shares it.";
    if (doubts_.has(Doubt::busy)) return "measure again when the machine is quiet.";
    if (doubts_.has(Doubt::brief)) return "measure again with a larger --budget or --time-limit.";
    if (!doubts_.empty() || threads_.empty())
      return "add --details for more, or --output FILE.html for charts.";
    return "`cubeprobe tune -- COMMAND` finds the best threads for your own program.";
  }

  [[nodiscard]] Document laid_out() const {
    Document document;
    add_devices(document, report_, Room::screen);
    document.add(health_banner(health_));
    document.append(figures_);
    document.start();
    document.add(doubts_text_);
    document.add(failures_of(report_.results));
    document.add(List{findings_});
    document.add(List{warnings_});
    document.start();
    document.add(Text{usual_});
    document.add(Text{threads_, Tone::strong});
    document.add(Text{next_step(), Tone::faint, "Next: "});
    return document;
  }

  const Report& report_;
  // The line under the table says what the doubts are.
  HealthSummary health_ = health_of(report_, /*names_doubts=*/false);
  Doubts doubts_ = doubts_in(report_);
  Text doubts_text_ = doubts_summary(report_);
  std::string usual_ = usual_sentence(report_, health_.findings);
  std::string threads_ = threads_sentence(report_);
  Document figures_;
  std::vector<Text> findings_;
  std::vector<Text> warnings_ = brief_warnings_of(report_).items;
  std::size_t hidden_results_ = 0;
  std::size_t hidden_remarks_ = 0;
  bool is_shortened_ = false;
};

}  // namespace

Document summary_document(const Report& report) {
  return report.results.empty() ? report_document(report) : Summary(report).fitted();
}

}  // namespace cubeprobe::views
