#include "lib/measure/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "lib/measure/tournament.hpp"

namespace cubeprobe {
namespace {

// Bisection stops once two worker counts differ by at most 1/finest_step of the larger.
constexpr std::size_t finest_step = 24;
// A count still in doubt after this many rounds is so near the threshold that either side will do.
constexpr std::size_t knee_meetings = 8;
// However noisy the machine, a shape this much slower is no tie.
constexpr double widest_tie = 0.01;
// A guest's vCPUs may share one link to memory now, and have one each a moment later. So there,
// what is best on few workers is worth a larger loss in the present placement.
constexpr double widest_tie_in_guest = 0.03;
// The rate counts as still rising unless it fell, or a fifth of the cores could be spared.
constexpr double plateau_start = 0.8;

bool gap_between(std::size_t fewer, std::size_t more) {
  return more - fewer > std::max<std::size_t>(1, more / finest_step);
}

class Search {
 public:
  Search(Sampler& sampler, const SearchSpace& space, Seconds deadline, std::uint32_t seed)
      : variants_(sampler.variants()),
        likely_(sampler.likely()),
        space_(space),
        deadline_(deadline),
        in_guest_(sampler.is_in_guest()),
        tournament_(sampler, {search_sample_time(std::ranges::max(space.shapes))}, deadline, seed) {
  }

  SearchOutcome run() {
    std::vector<Choice> shapes;
    for (const std::size_t workers : space_.shapes) shapes.push_back({workers, 0});
    std::vector<Choice> opening = shapes;
    std::ranges::copy_if(likely_, std::back_inserter(opening), [&](Choice choice) {
      return std::ranges::count(space_.shapes, choice.workers) > 0 ||
             (space_.refine && choice.workers < std::ranges::max(space_.shapes));
    });
    bool complete = tournament_.race(opening, {});
    if (ranking().ranked().empty()) return {untried(shapes), false};

    // Where memory saturates, most variants tie. Few workers show which hides latency best.
    const std::size_t fewest = std::ranges::min(space_.measured_counts());
    const std::size_t first_tuned = leader().workers;
    const double first_share = space_.shapes.size() > 1 ? 0.1 : 0.5;
    complete = tune(first_tuned, false, share_of_rest(first_share)) && complete;
    if (fewest != first_tuned) tune(fewest, false, share_of_rest(0.15));
    rank_shapes(blends(on_fewest().variant, best_at(first_tuned).variant), share_of_rest(0.1));
    find_knee(share_of_rest(0.2));
    find_peak(share_of_rest(0.2));

    // The best count and the best variant depend on each other, so each gets a second look.
    tune(leader().workers, false, share_of_rest(0.25));
    rank_shapes({leader().variant}, share_of_rest(0.1));
    find_peak(share_of_rest(0.2));
    if (has_ordinary_stores()) tune(leader().workers, true, share_of_rest(0.15));
    tournament_.race(ranking().ranked(), share_of_rest(0.7));
    find_knee(deadline_);
    return {choose(), complete};
  }

 private:
  using Curve = std::map<std::size_t, Choice>;

  [[nodiscard]] const Ranking& ranking() const { return tournament_.ranking(); }
  [[nodiscard]] Choice leader() const { return ranking().leader(ranking().ranked()); }
  [[nodiscard]] Choice best_at(std::size_t workers) const { return curve().at(workers); }

  [[nodiscard]] Choice on_fewest() const { return curve().begin()->second; }

  // The deadline of a stage. A stage that ends early leaves its time to the later ones.
  [[nodiscard]] Seconds share_of_rest(double share) const {
    return tournament_.now() + (deadline_ - tournament_.now()) * share;
  }

  template <typename Predicate>
  [[nodiscard]] std::optional<Choice> best_where(Predicate wanted) const {
    std::vector<Choice> choices = ranking().ranked();
    std::erase_if(choices, std::not_fn(wanted));
    return choices.empty() ? std::nullopt : std::optional(ranking().leader(choices));
  }

  // The best choice at each count tried so far.
  [[nodiscard]] Curve curve() const {
    std::map<std::size_t, std::vector<Choice>> tried;
    for (const Choice choice : ranking().ranked()) tried[choice.workers].push_back(choice);
    Curve best;
    for (const auto& [workers, choices] : tried) best[workers] = ranking().leader(choices);
    return best;
  }

  [[nodiscard]] bool has_ordinary_stores() const {
    return std::ranges::any_of(variants_, &Variant::ordinary_stores);
  }

  // The best variant with ordinary stores at this count, or failing that at any.
  [[nodiscard]] Choice ordinary_at(std::size_t workers) const {
    const auto ordinary = [&](Choice choice) { return variants_[choice.variant].ordinary_stores; };
    auto best = best_where([&](Choice each) { return ordinary(each) && each.workers == workers; });
    if (!best) best = best_where(ordinary);
    const auto first = std::ranges::find_if(variants_, &Variant::ordinary_stores);
    return {workers, best ? best->variant : static_cast<std::size_t>(first - variants_.begin())};
  }

  // Climbs from the best variant so far to its best neighbour, until it stays the best.
  bool tune(std::size_t workers, bool ordinary_only, Seconds until) {
    std::vector<Choice> entrants;
    std::set<std::size_t> visited;
    // However short the time, the winner of the first step gets its own neighbours tried.
    while (visited.size() < 2 || tournament_.now() < until) {
      const auto on_axes = best_where([&](Choice choice) {
        return choice.workers == workers && !variants_[choice.variant].traits.empty();
      });
      const Choice from = ordinary_only ? ordinary_at(workers) : on_axes.value_or(Choice{workers});
      if (!visited.insert(from.variant).second) break;
      for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
        if (distance(variants_[from.variant], variants_[variant]) <= 1 &&
            (!ordinary_only || variants_[variant].ordinary_stores)) {
          entrants.push_back({workers, variant});
        }
      }
      if (!tournament_.race(entrants, (tournament_.now() * 2 + until) / 3)) return false;
    }
    return tournament_.race(entrants, until);
  }

  // Variants `from` and `to`, and each variant that is one step from `from` towards `to`.
  [[nodiscard]] std::set<std::size_t> blends(std::size_t from, std::size_t to) const {
    std::set<std::size_t> found{from, to};
    for (std::size_t index = 0; index < variants_.size(); ++index) {
      const Variant& step = variants_[index];
      if (distance(step, variants_[from]) == 1 &&
          distance(step, variants_[to]) + 1 == distance(variants_[from], variants_[to]))
        found.insert(index);
    }
    return found;
  }

  void rank_shapes(const std::set<std::size_t>& variants, Seconds until) {
    std::vector<std::size_t> counts = space_.shapes;
    std::ranges::copy(space_.landmarks, std::back_inserter(counts));
    std::vector<Choice> entrants;
    for (const std::size_t workers : counts) {
      for (const std::size_t variant : variants) entrants.push_back({workers, variant});
    }
    tournament_.race(entrants, until);
  }

  // The count midway, with the variants that are best on either side of it.
  static std::vector<Choice> midway(Choice fewer, Choice more) {
    const std::size_t workers = (fewer.workers + more.workers) / 2;
    return {{workers, fewer.variant}, {workers, more.variant}};
  }

  // The first point of the curve that saturates.
  [[nodiscard]] Curve::const_iterator knee(const Curve& points, Choice top) const {
    return std::ranges::find_if(points, [&](const auto& point) {
      return ranking().score(point.second) >= ranking().score(top) + std::log(saturation_share);
    });
  }

  // What to sample next to find the knee: the counts around it while in doubt, then one between.
  [[nodiscard]] std::vector<Choice> next_for_knee(Choice top) const {
    const Curve points = curve();
    const auto above = knee(points, top);
    const auto below = above == points.begin() ? above : std::prev(above);
    std::vector<Choice> doubtful;
    for (const Choice side : {below->second, above->second}) {
      const double margin =
          ranking().score(side) - ranking().score(top) - std::log(saturation_share);
      if (side != top && ranking().meetings(side, top) < knee_meetings &&
          std::abs(margin) < 2 * ranking().error(side, top)) {
        doubtful.push_back(side);
      }
    }
    if (!doubtful.empty() || !space_.refine || above->first == 1) return doubtful;
    if (below == above) return {{above->first / 2, above->second.variant}};
    if (!gap_between(below->first, above->first)) return {};
    return midway(below->second, above->second);
  }

  void find_knee(Seconds until) {
    while (tournament_.now() < until) {
      const Choice top = leader();
      std::vector<Choice> round = next_for_knee(top);
      if (round.empty()) return;
      round.push_back(top);
      if (!tournament_.play(round)) return;
    }
  }

  // Past the knee more workers often cost a little, so the peak can lie between two halvings.
  void find_peak(Seconds until) {
    while (space_.refine && tournament_.now() < until) {
      const Curve points = curve();
      const auto top = points.find(leader().workers);
      std::vector<Choice> entrants{top->second};
      const auto try_between = [&](Curve::const_iterator fewer, Curve::const_iterator more) {
        if (!gap_between(fewer->first, more->first)) return;
        entrants.push_back({(fewer->first + more->first) / 2, top->second.variant});
      };
      if (top != points.begin()) try_between(std::prev(top), top);
      if (std::next(top) != points.end()) try_between(top, std::next(top));
      if (entrants.size() == 1) return;
      if (!tournament_.race(entrants, (tournament_.now() * 2 + until) / 3)) return;
    }
  }

  [[nodiscard]] Selection untried(const std::vector<Choice>& shapes) const {
    const Choice most = std::ranges::max(shapes);
    return {most, most, ordinary_for(most), shapes};
  }

  [[nodiscard]] std::optional<Choice> ordinary_for(Choice fastest) const {
    if (variants_[fastest.variant].ordinary_stores) return fastest;
    return has_ordinary_stores() ? std::optional(ordinary_at(fastest.workers)) : std::nullopt;
  }

  [[nodiscard]] Selection choose() const {
    Curve points = curve();
    const Choice top = leader();
    std::vector<Choice> shapes;
    for (const std::size_t workers : space_.shapes) shapes.push_back(points.at(workers));
    const auto tied = std::ranges::find_if(shapes, [&](Choice shape) {
      return ranking().score(top) - ranking().score(shape) <=
             std::min(widest_tie, 2 * ranking().error(top, shape));
    });
    Choice fastest = tied == shapes.end() ? top : *tied;
    // Where memory saturates, variants tie. The one that is best on few workers has the most in
    // hand for when memory is faster, as it often is for a guest a minute later.
    const Choice ablest{fastest.workers, on_fewest().variant};
    if (ranking().rounds(ablest) > 0 && ranking().score(top) - ranking().score(ablest) <=
                                            (in_guest_ ? widest_tie_in_guest : widest_tie)) {
      std::ranges::replace(shapes, fastest, ablest);
      points.at(ablest.workers) = fastest = ablest;
    }
    for (const std::size_t workers : space_.rise) {
      if (points.contains(workers)) shapes.push_back(points.at(workers));
    }
    return {fastest, knee(points, fastest)->second, ordinary_for(fastest), shapes};
  }

  const std::vector<Variant>& variants_;
  const std::vector<Choice>& likely_;
  const SearchSpace& space_;
  Seconds deadline_;
  bool in_guest_;
  Tournament tournament_;
};

}  // namespace

std::vector<std::size_t> SearchSpace::measured_counts() const {
  std::vector<std::size_t> counts = shapes;
  counts.insert(counts.end(), rise.begin(), rise.end());
  return counts;
}

Selection with_rise(Selection selection, const SearchSpace& space) {
  const std::size_t variant = std::ranges::min(selection.shapes).variant;
  for (const std::size_t workers : space.rise) {
    if (std::ranges::count(selection.shapes, workers, &Choice::workers) == 0)
      selection.shapes.push_back({workers, variant});
  }
  if (!space.rise.empty()) std::ranges::sort(selection.shapes, std::greater{});
  return selection;
}

bool Selection::saturation_reached(std::size_t cores) const {
  return fastest.workers < cores ||
         static_cast<double>(saturating.workers) <= plateau_start * static_cast<double>(cores);
}

Seconds search_sample_time(std::size_t most_workers) {
  return std::chrono::milliseconds(1) + std::chrono::microseconds(8) * most_workers;
}

SearchOutcome search(Sampler& sampler, const SearchSpace& space, Seconds deadline,
                     std::uint32_t seed) {
  return Search(sampler, space, deadline, seed).run();
}

}  // namespace cubeprobe
