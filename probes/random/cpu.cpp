// The `random` probe: the rate of scattered accesses to memory, which bounds hash tables, graphs
// and sparse matrices as bandwidth bounds stencils.
#include "lib/base/error.hpp"
#include "probes/random/tables.hpp"
#include "probes/support/cpu/chase_buffer.hpp"
#include "probes/support/cpu/host_context.hpp"

namespace cubeprobe::probes::random {
namespace {

constexpr const char* unit = "access/s";
constexpr std::array<std::size_t, 13> chain_counts{1,  2,  3,  4,  6,  8,          10,
                                                   12, 16, 20, 24, 28, most_chains};

// Skips the case if it got small pages too, since its figure would then be wrongly labelled.
void require_huge_pages(const Residency& landed) {
  const double share = landed.huge_page_share.value_or(0);
  if (share < 0.9) throw Withheld("only {:.0f}% of its memory got huge pages", share * 100);
}

Layout table_layout(const Scope& scope) {
  Layout wanted = wanted_layout(scope.cpus(), 1, scope.caches);
  wanted.in_arena = false;
  // Rounded up first, so that rounding down for the order doesn't bring a table within the caches.
  for (Share& share : wanted.shares)
    share.array_bytes = round_up(share.array_bytes, std::bit_floor(share.array_bytes) / 8);
  // The rounded table must be large enough for a verified run to visit no line twice.
  const Bytes least = 2 * least_accesses * chased_line_bytes * scope.workers;
  Layout layout = fitted(wanted, scope.machine, scope.request.size, least);
  for (Share& share : layout.shares) share.array_bytes = table_bytes(share.array_bytes);
  return layout;
}

Case access_case(const Layout& layout, bool updates, Pages pages) {
  const auto open = [=](CpuContext& context) {
    context.release();
    const auto tables = std::make_shared<Tables>(context.host().device(), layout, pages, updates);
    const Residency landed = tables->residency();
    if (pages == Pages::huge) require_huge_pages(landed);
    const auto candidate = [tables](Choice choice) {
      const Prefetch hint =
          std::array{Prefetch::l1, Prefetch::off, Prefetch::l2}.at(choice.variant);
      return Candidate{[=](Seconds about) { return tables->sample(choice.workers, hint, about); },
                       [=] { tables->verify(choice.workers, hint); }};
    };
    return OpenedSearch({{{"pf-l1", {0}}, {"plain", {1}}, {"pf-l2", {2}}}, candidate}, landed);
  };
  const Description description{
      .kind = ResultKind::memory_sweep,
      .legend =
          "Random: each access is to a cache line of its own. pf = prefetched 64 accesses ahead.",
      .headline = !updates && pages == Pages::huge};
  return {.result = {fmt::format("{}-{}-pages", updates ? "update" : "read",
                                 pages == Pages::huge ? "huge" : "small"),
                     description},
          .unit = unit,
          .layout = layout,
          .method = Search{.open = on_cpu(open), .pace = Pace::brisk},
          .effort = 0.8};
}

// One worker follows several pointers at once along one cycle.
class ChainsFixture {
 public:
  ChainsFixture(CpuDevice& device, const Share& share, std::size_t worker)
      : cycle_{share.array_bytes / chased_line_bytes},
        worker_(worker),
        buffer_(device, share.node, Pages::huge, {cycle_}, worker),
        stopwatch_(device) {
    buffer_.warm_up(0, worker, std::min(cycle_.lines, 2 * share.cache_bytes / chased_line_bytes));
  }

  // The chains go on where the last sample's ended, or they would find those lines cached.
  Sample sample(std::size_t chains, Seconds about) {
    const auto wanted = static_cast<std::uint64_t>(about / step_times_.at(chains));
    const std::uint64_t steps = std::max<std::uint64_t>(wanted, 64);
    const std::vector<Tally> tallies =
        stopwatch_.run(*multichase_kernel(cycle_, position_, chains, steps), {worker_}, {},
                       [&](Launcher& launcher) { launcher.output(all_words(buffer_.buffer())); });
    std::uint64_t ends = 0;
    for (std::size_t chain = 0; chain < chains; ++chain) ends += cycle_.word_at(position_ += steps);
    if (tallies.front().checksum != ends)
      throw WrongResult("one of {} chains ended at the wrong line", chains);
    const Sample sample = sample_of(tallies, 1);
    step_times_.at(chains) = sample.elapsed / static_cast<double>(steps);
    return sample;
  }

  [[nodiscard]] Residency residency() const { return buffer_.residency(); }

 private:
  Cycle cycle_;
  std::size_t worker_;
  ChaseBuffer buffer_;
  Stopwatch stopwatch_;
  std::uint64_t position_ = 0;
  std::vector<Seconds> step_times_ =
      std::vector(most_chains + 1, Seconds(1e-6));  // By chains, as last timed.
};

Case chains_case(const Scope& scope) {
  const std::size_t worker = chasing_worker(scope);
  const Layout layout = chase_layout(scope, worker);
  const auto open = [share = layout.shares.front(), worker](CpuContext& context) {
    context.release();
    const auto fixture = std::make_shared<ChainsFixture>(context.host().device(), share, worker);
    const Residency landed = fixture->residency();
    require_huge_pages(landed);
    PointSet set{.pages = landed};
    for (const std::size_t chains : chain_counts) {
      set.points.push_back({1,
                            {[=](Seconds about) { return fixture->sample(chains, about); },
                             [=] { fixture->sample(chains, {}); }}});
    }
    set.read = [worker](std::span<const double> rates) {
      Series series{"one core", {"chains"}, {"rate", unit}};
      for (std::size_t at = 0; at < rates.size(); ++at)
        series.points.push_back({static_cast<double>(chain_counts.at(at)), rates[at]});
      return std::vector<Reading>{{{rates.size() - 1},
                                   {worker},
                                   fmt::format("{}-chains", most_chains),
                                   {.series = series}}};
    };
    return set;
  };
  return {.result = {"chains", {.kind = ResultKind::memory, .chart = "Dependent loads in flight"}},
          .unit = unit,
          .layout = layout,
          .workers = ChosenWorkers{{worker}},
          .method = FixedPoints{on_cpu(open)},
          .effort = 0.6};
}

}  // namespace

std::vector<Case> cpu_cases(const Scope& scope) {
  const Layout layout = table_layout(scope);
  std::vector<Case> cases;
  for (const bool updates : {false, true}) {
    for (const Pages pages : {Pages::huge, Pages::small})
      cases.push_back(access_case(layout, updates, pages));
  }
  cases.push_back(chains_case(scope));
  return cases;
}

}  // namespace cubeprobe::probes::random
