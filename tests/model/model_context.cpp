#include "model/model_context.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <tuple>
#include <utility>

#include "kernels/compute/peak.hpp"
#include "model/launches.hpp"
#include "probes/support/access.hpp"

namespace cubeprobe::probes {
namespace {

class ModelledStreamer final : public Streamer {
 public:
  ModelledStreamer(ModelContext& context, const Layout& layout, Access access)
      : context_(context), shares_(layout.shares), access_(std::move(access)) {}

  std::vector<Tally> stream(const LoopVariant& loop, std::span<const Segment> segments,
                            Seconds duration, std::uint64_t /*reach*/) override {
    const Seconds wait = evicted_ ? context_.preemption_after_eviction : Seconds{};
    context_.idle(wait);
    std::vector<Tally> tallies = run(access_, loop, segments, duration);
    tallies.back().elapsed_ns += nanoseconds(wait);
    return tallies;
  }
  void load(std::span<const Segment> segments) override {
    run(access_named("read"), {supported_isas().front()}, segments, no_deadline);
  }
  void evict(std::span<const Segment> segments) override {
    load(segments);
    evicted_ = true;
  }
  void verify(const LoopVariant& loop, std::span<const Segment> segments) override {
    run(access_, loop, segments, no_deadline);
  }
  [[nodiscard]] Residency residency() const override { return context_.residency_on(shares_); }

 private:
  // Segments with the same cursor share their range, and so its room in the caches.
  [[nodiscard]] std::vector<WorkerData> traffic_of(std::span<const Segment> segments,
                                                   bool evicted) const {
    std::map<std::uint64_t, Bytes> sharers;
    for (const Segment& segment : segments) ++sharers[segment.cursor];
    std::vector<WorkerData> traffic;
    for (const Segment& segment : segments) {
      const Bytes bytes =
          segment.length * sizeof(float) * access_.arrays() / sharers.at(segment.cursor);
      traffic.push_back({context_.cpus()[segment.worker], shares_[segment.share].node,
                         evicted ? 1024 * gib : bytes});
      if (context_.is_apart()) traffic.back().cpu.cluster = traffic.back().cpu.core;
    }
    return traffic;
  }

  std::vector<Tally> run(const Access& access, const LoopVariant& loop,
                         std::span<const Segment> segments, Seconds duration) {
    WorkerSet worker_set;
    std::vector<double> quotas;
    for (const Segment& segment : segments) {
      worker_set.push_back(segment.worker);
      if (duration == no_deadline) quotas.push_back(static_cast<double>(segment.quota));
    }
    const bool evicted = std::exchange(evicted_, false);
    std::vector<double>& rates =
        known_rates_[{access.name + describe(access, loop).name, worker_set.front(),
                      worker_set.size(), segments.front().length, evicted, context_.is_apart()}];
    if (rates.empty()) {
      rates = true_rates(context_.hardware(), access, loop, traffic_of(segments, evicted));
      for (double& rate : rates) rate /= static_cast<double>(sizeof(float) * access.transfers());
    }
    if (!context_.hardware().host) return context_.work(worker_set, rates, duration, quotas);
    // A core waits for its loads, but hardly for its non-temporal stores.
    const bool waits = access.sources > 0 || loop.stores != Stores::nontemporal;
    const double left = std::pow(context_.left_by_other_guests(), waits ? 1 : 0.3);
    std::vector<double> slowed = rates;
    for (double& rate : slowed) rate *= left;
    return context_.work(worker_set, slowed, duration, quotas);
  }

  ModelContext& context_;
  std::vector<Share> shares_;
  Access access_;
  bool evicted_ = false;
  std::map<std::tuple<std::string, std::size_t, std::size_t, std::uint64_t, bool, bool>,
           std::vector<double>>
      known_rates_;
};

class ModelledChaser final : public Chaser {
 public:
  ModelledChaser(ModelContext& context, std::optional<NodeId> node, std::vector<Cycle> cycles)
      : context_(context), node_(node), cycles_(std::move(cycles)) {}

  Sample chase(std::size_t cycle, std::size_t worker, Seconds about) override {
    const Tally tally =
        context_.work({worker}, std::array{loads_per_second(cycle, worker)}, about).front();
    return {static_cast<double>(tally.elements), std::chrono::nanoseconds(tally.elapsed_ns),
            std::chrono::nanoseconds(tally.cpu_ns)};
  }
  void warm_up(std::size_t cycle, std::size_t worker, std::uint64_t steps) override {
    context_.work({worker}, std::array{overlapped_loads * loads_per_second(cycle, worker)},
                  no_deadline, std::array{static_cast<double>(steps)});
  }
  [[nodiscard]] Residency residency() const override {
    return context_.residency_on(std::array{Share{node_}});
  }

 private:
  static constexpr double overlapped_loads = 10;

  [[nodiscard]] double loads_per_second(std::size_t cycle, std::size_t worker) const {
    const WorkerData chase{context_.cpus()[worker], node_,
                           cycles_[cycle].lines * chased_line_bytes};
    return (cycles_[cycle].order == Order::random ? 1 : overlapped_loads) /
           true_latency(context_.hardware(), chase).count();
  }

  ModelContext& context_;
  std::optional<NodeId> node_;
  std::vector<Cycle> cycles_;
};

}  // namespace

ModelContext::ModelContext(const TrueHardware& hardware, std::size_t workers, std::uint32_t seed)
    : hardware_(hardware),
      cpus_(first_cpus(hardware.reported, workers)),
      clock_(hardware, workers, seed),
      random_(~seed) {}

// A noise factor: 2% from sample to sample, and a drift of 1% over about a second.
double ModelContext::noise(Seconds duration) {
  const double kept = std::exp(-duration.count());
  drift_ = kept * drift_ + std::sqrt(1 - kept * kept) * normal_(random_);
  return std::exp(0.01 * drift_ + 0.02 * normal_(random_));
}

bool ModelContext::is_apart() {
  const std::optional<SharedHost>& host = hardware_.host;
  if (!host) return false;
  while (next_move_ <= now()) {
    apart_ = !apart_;
    next_move_ += (apart_ ? host->stay_apart : host->stay_together) *
                  std::exponential_distribution()(random_);
  }
  return apart_;
}

double ModelContext::left_by_other_guests() {
  constexpr std::array lasting{Seconds(3), Seconds(200)};
  if (!hardware_.host) return 1;
  const Seconds passed = now() - std::exchange(load_time_, now());
  for (std::size_t at = 0; at < lasting.size(); ++at) {
    const double kept = std::exp(-passed / lasting.at(at));
    hosts_load_.at(at) = kept * hosts_load_.at(at) + std::sqrt(1 - kept * kept) * normal_(random_);
  }
  return std::exp(hardware_.host->load_drift * (hosts_load_[0] + hosts_load_[1]) /
                  std::numbers::sqrt2);
}

std::optional<HostPlacement> ModelContext::witness_placement() {
  clock_.pass(std::chrono::microseconds(50), awake_);
  return HostPlacement{Seconds((is_apart() ? 225e-9 : 45e-9) * std::exp(0.1 * normal_(random_)))};
}

std::vector<Tally> ModelContext::work(const WorkerSet& worker_set, std::span<const double> rates,
                                      Seconds duration, std::span<const double> quotas) {
  // The caller alone prepares and checks a launch, and wakes the workers that the last left out.
  constexpr Seconds host_time_for_each = std::chrono::nanoseconds(500);
  const auto asleep =
      worker_set == awake_ ? 0 : std::ranges::count_if(worker_set, [&](std::size_t worker) {
        return !std::ranges::binary_search(awake_, worker);
      });
  awake_ = worker_set;
  clock_.pass(host_time_for_each * worker_set.size() + wake_up_cost * asleep +
                  (asleep > 0 ? wake_up_delay : Seconds{}),
              {0});

  std::vector<Seconds> times(worker_set.size(),
                             std::max<Seconds>(duration, std::chrono::microseconds(5)));
  for (std::size_t at = 0; at < quotas.size(); ++at) times[at] = Seconds(quotas[at] / rates[at]);
  const Seconds longest = std::ranges::max(times);
  const double luck = noise(longest);
  std::vector<Seconds> on_cpu = times;
  for (const auto& [member, lost, overrun] : clock_.pass(longest, worker_set)) {
    if (quotas.empty()) on_cpu[member] -= std::min(lost, on_cpu[member]);
    times[member] += overrun + (quotas.empty() ? Seconds{} : lost);
    clock_.pass(overrun, worker_set);
  }
  std::vector<Tally> tallies(worker_set.size());
  for (std::size_t at = 0; at < worker_set.size(); ++at) {
    tallies[at] = {
        .elements = static_cast<std::uint64_t>(on_cpu[at].count() * rates[at] * luck) + 1,
        .elapsed_ns = nanoseconds(times[at]) + 1,
        .cpu_ns = nanoseconds(on_cpu[at])};
  }
  return tallies;
}

Residency ModelContext::residency_on(std::span<const Share> shares) const {
  if (shares.empty()) return {};
  const bool spilled = full_node && std::ranges::count(shares, full_node, &Share::node) > 0;
  return {huge_page_share, spilled ? 0.5 : 0};
}

void ModelContext::plan_for(std::vector<Layout> layouts) {
  for (const Layout& layout : layouts)
    largest_footprint = std::max(largest_footprint, layout.footprint());
}

std::unique_ptr<Streamer> ModelContext::streamer(const Layout& layout, const Access& access) {
  if (layout.in_arena) arena_ = layout.shares;
  return std::make_unique<ModelledStreamer>(*this, layout, access);
}

std::unique_ptr<Chaser> ModelContext::chaser(std::optional<NodeId> node, Pages /*pages*/,
                                             std::vector<Cycle> cycles, std::size_t /*owner*/) {
  return std::make_unique<ModelledChaser>(*this, node, std::move(cycles));
}

std::unique_ptr<LaunchTimer> ModelContext::launch_timer(LaunchCost cost,
                                                        SchedulerKind /*scheduler*/) {
  return modelled_launch_timer(clock_, cpus_.size(), cost);
}

std::vector<Tally> ModelContext::run_chains(const Chains& chains, const ChainOperands& operands,
                                            const WorkerSet& worker_set, Seconds duration) {
  std::vector<double> rates = true_flops(hardware_, chains.isa, cpus_of(cpus_, worker_set));
  // The model's peak is that of f32. Another type gains or loses with its lanes.
  const std::vector<Chains> of_f32 = chains_for(ElementType::f32);
  const auto same_isa = [&](const Chains& each) { return each.isa.name == chains.isa.name; };
  const double gain = static_cast<double>(chains.lanes * chains.products) /
                      static_cast<double>(std::ranges::find_if(of_f32, same_isa)->lanes);
  for (double& rate : rates) rate *= gain / chains_operations(chains, operands);
  std::vector<Tally> tallies = work(worker_set, rates, duration);
  for (Tally& tally : tallies) tally.clock_hz = static_cast<std::uint64_t>(hardware_.clock_hz);
  return tallies;
}

}  // namespace cubeprobe::probes
