#include "lib/analysis/fleet/group_judge.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "lib/analysis/fleet/versions.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::fleet {
namespace {

std::vector<const NodeFigure*> ok_figures(const Nodes& nodes, const std::string& id) {
  std::vector<const NodeFigure*> found;
  for (const Node* const node : nodes) {
    const NodeFigure* const figure = node->find(id);
    if (figure != nullptr && figure->is_ok()) found.push_back(figure);
  }
  return found;
}

gate::PageShares usual_pages_of(std::span<const NodeFigure* const> figures) {
  std::vector<gate::PageShares> pages;
  for (const NodeFigure* const figure : figures) pages.push_back(figure->pages);
  return gate::usual_page_shares(pages);
}

std::optional<std::string> first_page_problem(const NodeFigure& figure,
                                              std::span<const gate::PageShares> usual_pages) {
  for (const gate::PageShares& usual : usual_pages) {
    if (auto problem = gate::page_problem(figure.pages, usual)) return problem;
  }
  return std::nullopt;
}

// The values that did the same work as `usual`, on a quiet machine and with the usual pages.
std::vector<double> usable_values(const NodeFigure& usual,
                                  std::span<const NodeFigure* const> figures,
                                  std::span<const gate::PageShares> usual_pages) {
  std::vector<double> values;
  for (const NodeFigure* const figure : figures) {
    if (!figure->busy && figure->is_same_work(usual) && !first_page_problem(*figure, usual_pages))
      values.push_back(figure->value);
  }
  return values;
}

Nodes matching_baseline(std::span<const Node> baseline, const Node& usual) {
  Nodes comparable;
  std::vector<gate::Inventory> sizes;
  for (const Node& node : baseline) {
    NodeKind kind = node.kind;
    if (kind.label.empty()) kind.label = usual.kind.label;
    if (kind.gpus.empty() || usual.kind.gpus.empty()) kind.gpus = usual.kind.gpus;
    if (kind != usual.kind) continue;
    comparable.push_back(&node);
    sizes.push_back(node.hardware);
  }
  Nodes nearest;
  for (const std::size_t at : gate::nearest_in_size(sizes, usual.hardware))
    nearest.push_back(comparable[at]);
  return nearest;
}

std::vector<SettingSplit> differing_settings(const Nodes& nodes) {
  std::map<std::string, std::map<std::string, std::vector<std::string>>> hosts;
  for (const Node* const node : nodes) {
    for (const auto& [what, value] : node->circumstances) hosts[what][value].push_back(node->host);
  }
  std::vector<SettingSplit> found;
  for (auto& [what, by_value] : hosts) {
    if (by_value.size() < 2) continue;
    SettingSplit& split = found.emplace_back(SettingSplit{what});
    for (auto& [value, holders] : by_value) split.values.push_back({value, std::move(holders)});
    std::ranges::stable_sort(split.values, std::greater{},
                             [](const SettingSplit::Value& each) { return each.hosts.size(); });
  }
  return found;
}

// The nodes that can be compared in one result.
struct Peers {
  Nodes all;
  Nodes typical;  // The nodes with the group's usual hardware.
  Nodes baseline;
};

class GroupJudge {
 public:
  GroupJudge(const Twins& twins, std::size_t number, const FleetContext& context)
      : twins_(twins),
        number_(number),
        context_(context),
        all_(twins.all()),
        baseline_(matching_baseline(context.baseline, *twins.usual)) {}

  Group run() {
    const NodeKind& kind = twins_.usual->kind;
    const bool both = !kind.cpu.empty() && !kind.gpus.empty();
    Group group{.model = kind.cpu + (both ? " with " : "") + kind.gpus,
                .facts = twins_.usual->facts,
                .label = kind.label,
                .method = kind.method,
                .workload = kind.workload,
                .nodes = all_.size(),
                .baseline_reports = baseline_.size(),
                .too_small = twins_.typical.size() < fewest_twins,
                .differences = differing_settings(all_)};
    check_hardware();
    const std::vector<std::string> ids = result_ids();
    group.record_again = mixed_versions(all_, baseline_, ids);
    for (const std::string& id : ids) {
      check_failures(id);
      const Peers peers = peers_in(id);
      check_absences(id, peers);
      if (auto result = check_values(id, peers)) group.results.push_back(*std::move(result));
    }
    conclude(group);
    return group;
  }

 private:
  void flag_all(Health health, const std::string& reason) const {
    for (const Node* const node : all_) context_.problems.add(node->host, health, reason);
  }

  [[nodiscard]] std::vector<std::string> result_ids() const {
    std::vector<std::string> ids;
    std::set<std::string_view> seen;
    for (const Nodes* const nodes : {&all_, &baseline_}) {
      for (const Node* const node : *nodes) {
        for (const NodeFigure& figure : node->figures) {
          if (seen.insert(figure.id).second) ids.push_back(figure.id);
        }
      }
    }
    return ids;
  }

  void check_hardware() const {
    const gate::Inventory& usual = twins_.usual->hardware;
    for (const Node* const node : twins_.with_less) {
      const auto lost = gate::lost_hardware(usual, node->hardware, "its twins have");
      context_.problems.add(node->host, Health::degraded,
                            fmt::format("less hardware: {}", joined(lost, "; ")));
    }
    if (baseline_.empty() && 2 * twins_.with_more >= twins_.typical.size()) {
      for (const Node* const node : twins_.typical) {
        context_.problems.add(
            node->host, Health::inconclusive,
            "many of its model have more hardware; if that is intended, see --group-by");
      }
    }
    if (baseline_.empty()) return;
    const auto lost = gate::lost_hardware(baseline_.front()->hardware, usual, "the baseline has");
    if (!lost.empty())
      flag_all(Health::degraded, fmt::format("less hardware: {}", joined(lost, "; ")));
  }

  void check_failures(const std::string& id) const {
    for (const Node* const node : all_) {
      const NodeFigure* const figure = node->find(id);
      if (figure == nullptr || figure->status != Status::failed) continue;
      const bool withheld = figure->obstructed && device_of(id) != "cpu";
      context_.problems.add(node->host, withheld ? Health::inconclusive : Health::failed,
                            fmt::format("{} failed: {}", short_name(id), figure->reason), 1);
    }
  }

  // Leaves out the nodes that have the result in another version than most twins do.
  [[nodiscard]] Peers peers_in(const std::string& id) const {
    const std::optional<unsigned> version = usual_version(twins_.typical, id);
    if (!version) return {all_, twins_.typical, baseline_};
    return {without_other_versions(all_, id, *version),
            without_other_versions(twins_.typical, id, *version),
            without_other_versions(baseline_, id, *version)};
  }

  void check_absences(const std::string& id, const Peers& peers) const {
    const bool twins_have = 2 * ok_figures(peers.typical, id).size() > peers.typical.size();
    if (!twins_have && 2 * ok_figures(peers.baseline, id).size() <= peers.baseline.size()) return;
    for (const Node* const node : peers.all) {
      const NodeFigure* const figure = node->find(id);
      if (figure != nullptr && figure->status != Status::skipped) continue;
      // A lost GPU is named by its address. The id that is missing is always the last.
      if (std::ranges::count(node->hardware, device_of(id), &gate::DeviceHardware::id) == 0)
        continue;
      context_.problems.add(
          node->host,
          figure != nullptr && figure->obstructed ? Health::inconclusive : Health::degraded,
          fmt::format("{} is {}, though {} it", short_name(id),
                      figure == nullptr ? "missing" : "skipped (" + figure->reason + ")",
                      twins_have ? "its twins have" : "the baseline has"),
          -1);
    }
  }

  std::optional<Distribution> check_values(const std::string& id, const Peers& peers) {
    std::vector<const NodeFigure*> figures = ok_figures(peers.typical, id);
    if (figures.empty()) return std::nullopt;
    std::ranges::sort(figures, {}, [](const NodeFigure* each) {
      return std::tie(each->unit, each->higher_is_better, each->footprint_bytes);
    });
    const NodeFigure& usual = *figures[figures.size() / 2];
    const std::vector<const NodeFigure*> before = ok_figures(peers.baseline, id);
    const std::array usual_pages{usual_pages_of(figures), usual_pages_of(before)};
    Distribution result = limits_of(usual, usable_values(usual, figures, usual_pages),
                                    usable_values(usual, before, std::span(usual_pages).last(1)),
                                    context_.rules, context_.tests);
    if (!before.empty() && !result.baseline) {
      flag_all(
          Health::inconclusive,
          fmt::format("the baseline has no quiet run of {} on this footprint", short_name(id)));
    }
    for (const Node* const node : peers.all) {
      const NodeFigure* const figure = node->find(id);
      if (figure == nullptr || !figure->is_ok()) continue;
      compared_.insert(node);
      if (!figure->is_same_work(usual)) {
        context_.problems.add(
            node->host, Health::not_comparable,
            fmt::format("{} ran on {}, and its twins' on {}", short_name(id),
                        format_size(figure->footprint_bytes), format_size(usual.footprint_bytes)));
      } else if (const auto problem = first_page_problem(*figure, usual_pages)) {
        context_.problems.add(
            node->host, Health::inconclusive,
            fmt::format("{} says nothing of the hardware: {}", short_name(id), *problem));
      } else {
        check_value(node->host, *figure, result);
      }
    }
    return result;
  }

  void check_value(const std::string& host, const NodeFigure& figure, Distribution& result) const {
    const auto broken = std::ranges::find_if(result.limits, [&](const SlowLimit& limit) {
      return result.is_worse(figure.value, limit.bound);
    });
    const bool doubtful =
        result.doubtful_from && result.is_worse(figure.value, *result.doubtful_from);
    if (figure.busy) {
      // Other work can only slow a node, so a busy node that is still fast enough is healthy.
      if (broken == result.limits.end() && !doubtful && !result.limits.empty()) return;
      context_.problems.add(host, Health::inconclusive, "it was busy with other work", 100);
      return;
    }
    result.values.push_back(figure.value);
    if (broken == result.limits.end()) {
      if (!doubtful) return;
      const Outlier suspect{host,        number_,      result.id,
                            result.unit, figure.value, result.limits.front()};
      context_.problems.add(host, Health::inconclusive,
                            suspect.text() + ", but they are too few or too uneven to be sure",
                            suspect.severity());
      return;
    }
    const Outlier& outlier = context_.outliers.emplace_back(
        Outlier{host, number_, result.id, result.unit, figure.value, *broken});
    context_.problems.add(host, Health::slow, outlier.text(), outlier.severity());
  }

  template <typename Wanted>
  static std::vector<std::string> names_where(const Group& group, Wanted wanted) {
    std::vector<std::string> found;
    for (const Distribution& result : group.results) {
      if (std::invoke(wanted, result)) found.push_back(short_name(result.id));
    }
    return found;
  }

  void conclude(Group& group) const {
    const auto unjudged =
        names_where(group, [](const Distribution& each) { return each.limits.empty(); });
    if (group.too_small) {
      group.notes.push_back(fmt::format(
          "The group is too small to judge its nodes by each other: that takes {} with the same "
          "hardware.{}",
          fewest_twins,
          baseline_.empty() ? " A --baseline, or a --floor for every result, judges any number."
                            : ""));
    }
    // A floor speaks only for its own result.
    const auto compared = names_where(group, [](const Distribution& each) {
      return !each.limits.empty() && each.limits.front().against != Against::floor;
    });
    if (compared.empty() && (!unjudged.empty() || group.results.empty())) {
      flag_all(Health::inconclusive, group.too_small ? "its group is too small to judge"
                                                     : "too few of its twins were quiet");
    } else if (!unjudged.empty()) {
      group.notes.push_back(fmt::format(
          "Not judged (too few quiet twins, and no baseline or floor): {}.", some_of(unjudged, 8)));
    }
    for (const Node* const node : all_) {
      if (group.record_again.results.empty() || compared_.contains(node)) continue;
      context_.problems.add(node->host, Health::not_comparable,
                            "it has no result in the version that its twins have");
    }
    if (!context_.baseline.empty() && baseline_.empty()) {
      flag_all(Health::not_comparable,
               "the baseline has no report of its model, method and workload");
    }
    if (const auto slow = names_where(group, &Distribution::slow_as_a_whole); !slow.empty()) {
      group.notes.push_back(
          fmt::format("The group as a whole is slower than the baseline: {}.", some_of(slow, 8)));
    }
    if (const auto split = names_where(group, &Distribution::unusually_fast_nodes);
        !split.empty()) {
      flag_all(
          Health::inconclusive,
          "many of its group are far better than most, so most may be slow: " + some_of(split, 4));
    }
    if (twins_.with_more > 0) {
      group.notes.push_back(
          fmt::format("Nodes with extra hardware are judged {}: {} of this model.",
                      twins_.richer.empty() ? "as a separate group" : "with this group",
                      counted(twins_.with_more, "node")));
    }
    if (const auto noisy = names_where(group, &Distribution::too_noisy); !noisy.empty()) {
      flag_all(Health::inconclusive,
               "its twins differ too much for --must-detect: " + some_of(noisy, 4));
    }
  }

  const Twins& twins_;
  std::size_t number_;
  const FleetContext& context_;
  Nodes all_;
  Nodes baseline_;
  std::set<const Node*> compared_;  // Nodes with a figure in the group's usual version.
};

}  // namespace

Group judge_group(const Twins& twins, std::size_t number, const FleetContext& context) {
  return GroupJudge(twins, number, context).run();
}

}  // namespace cubeprobe::fleet
