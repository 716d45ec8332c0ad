// The `transfer` probe: copies between the host and a GPU, alone and at once, and between GPUs.
// The host's clock times them, since from pageable memory the host does part of the work.
#include <algorithm>
#include <array>

#include "kernels/gpu/words.hpp"
#include "lib/base/text.hpp"
#include "probes/support/gpu/gpu_context.hpp"
#include "probes/support/passes.hpp"

namespace cubeprobe::probes::transfer {
namespace {

// A buffer of test data on one GPU, with a stream of its own.
class End {
 public:
  // Each `seed` gives other data, so that a copy from the wrong place is noticed.
  End(std::shared_ptr<Gpu> gpu, Bytes size, std::size_t seed)
      : gpu_(std::move(gpu)),
        buffer_(gpu_->allocate(size, std::nullopt)),
        stream_(gpu_->open_timed_stream()),
        period_(pattern_period(seed * 1000)) {
    fill(period_);
  }

  void fill(std::span<const std::uint32_t> period) const {
    fill_words(*gpu_, *stream_, *buffer_, 0, words(), period);
  }
  [[nodiscard]] bool holds(std::span<const std::uint32_t> period) const {
    return !find_wrong_word(*gpu_, *stream_, *buffer_, {period, contiguous({1, words()})});
  }
  [[nodiscard]] std::uint32_t word(std::uint64_t at) const {
    std::array<std::uint32_t, 1> found{};
    buffer_->download<std::uint32_t>(at, found);
    return found[0];
  }
  void poison(std::uint64_t at) const {
    buffer_->upload<std::uint32_t>(at, std::array{poison_word});
  }

  [[nodiscard]] std::uint64_t words() const { return buffer_->size() / sizeof(std::uint32_t); }
  [[nodiscard]] std::uint32_t own_word(std::uint64_t at) const {
    return period_[at % period_.size()];
  }
  [[nodiscard]] std::span<const std::uint32_t> period() const { return period_; }
  [[nodiscard]] Gpu& gpu() const { return *gpu_; }
  [[nodiscard]] Buffer& buffer() const { return *buffer_; }
  [[nodiscard]] GpuStream& stream() const { return *stream_; }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::unique_ptr<Buffer> buffer_;
  std::unique_ptr<GpuStream> stream_;
  std::vector<std::uint32_t> period_;
};

using Route = std::pair<GpuFacts, Direction>;

// Copies between GPUs and pinned memory on each one's own NUMA node, all at the same time.
class CopiesAtOnce {
 public:
  CopiesAtOnce(GpuContext& context, std::span<const Route> routes, Bytes size)
      : random_(context.random()) {
    for (const auto& [facts, direction] : routes) {
      const NearGpu near(context.machine(), node_of_gpu(facts));
      End end(context.share(facts), size, copies_.size());
      auto pinned = end.gpu().allocate_pinned(size);
      const std::span host(reinterpret_cast<std::uint32_t*>(pinned->bytes().data()), end.words());
      const bool up = direction == Direction::to_device;
      for (std::size_t at = 0; at < host.size(); ++at)
        host[at] = up ? end.own_word(at) : poison_word;
      if (up) end.fill(std::array{poison_word});
      copies_.push_back({std::move(end), std::move(pinned), host, direction});
    }
    copy_all();
    for (const auto& [end, pinned, host, direction] : copies_) {
      bool right = end.holds(end.period());
      for (std::size_t at = 0; at < host.size(); ++at)
        right = right && host[at] == end.own_word(at);
      if (!right)
        throw WrongResult("a copy with {} differs from its source", end.gpu().facts().id());
    }
  }

  Sample sample(Seconds about) {
    const std::size_t words = copies_.front().host.size();
    const std::size_t sentinel = random_() % words;
    for (const auto& [end, pinned, host, direction] : copies_) {
      if (direction == Direction::to_device) {
        end.poison(sentinel);
      } else {
        host[sentinel] = poison_word;
      }
    }
    const Sample sample =
        time_passes(about, static_cast<double>(copies_.size() * words * sizeof(std::uint32_t)),
                    [&] { copy_all(); });
    for (const auto& [end, pinned, host, direction] : copies_) {
      if (end.word(sentinel) != end.own_word(sentinel) || host[sentinel] != end.own_word(sentinel))
        throw WrongResult("word {} was not copied with {}", sentinel, end.gpu().facts().id());
    }
    return sample;
  }

 private:
  struct Copy {
    End end;
    std::unique_ptr<PinnedMemory> pinned;
    std::span<std::uint32_t> host;
    Direction direction;
  };

  void copy_all() const {
    for (const Copy& copy : copies_)
      copy.end.stream().start_copy(copy.end.buffer(), copy.pinned->bytes(), copy.direction);
    for (const Copy& copy : copies_) copy.end.stream().wait();
  }

  std::mt19937_64& random_;
  std::vector<Copy> copies_;
};

Case at_once_case(const std::string& name, const std::vector<Route>& routes, Bytes size) {
  const auto open = [=](GpuContext& context) {
    const auto copies = std::make_shared<CopiesAtOnce>(context, routes, size);
    return only_candidate("pinned", [copies](Seconds about) { return copies->sample(about); });
  };
  std::string title = name;
  std::ranges::replace(title, '-', ' ');
  return {.result = {name, {.kind = ResultKind::transfer, .title = title, .headline = true}, size},
          .unit = "B/s",
          .layout = {static_cast<unsigned>(routes.size()), {{std::nullopt, size}}},
          .method = Search{on_gpu(open), Search::Variants::one},
          .effort = 0.8};
}

// `ends` has a source and then a target on each GPU.
Candidate peer_copy(const std::shared_ptr<std::vector<End>>& ends, std::size_t from, std::size_t to,
                    std::mt19937_64& random) {
  const End& source = ends->at(2 * from);
  const End& target = ends->at(2 * to + 1);
  const auto copy = [ends, &source, &target] {
    source.stream().start_peer_copy(source.buffer(), target.buffer());
    source.stream().wait();
  };
  const auto require = [&source, &target](bool right) {
    if (!right)
      throw WrongResult("the copy from {} to {} differs from its source", source.gpu().facts().id(),
                        target.gpu().facts().id());
  };
  const auto run = [=, &source, &target, &random](Seconds about) {
    const std::uint64_t sentinel = random() % source.words();
    target.poison(sentinel);
    const Sample sample =
        time_passes(about, static_cast<double>(source.buffer().size()), [&] { copy(); });
    require(target.word(sentinel) == source.own_word(sentinel));
    return sample;
  };
  const auto verify = [=, &source, &target] {
    target.fill(std::array{poison_word});
    copy();
    require(target.holds(source.period()));
  };
  return {run, verify};
}

PointSet open_peers(GpuContext& context, const std::vector<GpuFacts>& gpus, Bytes size) {
  const auto ends = std::make_shared<std::vector<End>>();
  Matrix matrix{{"source GPU"}, {"target GPU"}, "B/s"};
  for (const GpuFacts& facts : gpus) {
    const std::shared_ptr<Gpu> gpu = context.share(facts);
    ends->emplace_back(gpu, size, ends->size());
    ends->emplace_back(gpu, size, ends->size());
    matrix.rows.ids.push_back(static_cast<unsigned>(parse_count(split(facts.id(), ':').back())));
  }
  matrix.columns.ids = matrix.rows.ids;
  matrix.values.assign(gpus.size(), std::vector<std::optional<double>>(gpus.size()));
  PointSet set;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t from = 0; from < gpus.size(); ++from) {
    for (std::size_t to = 0; to < gpus.size(); ++to) {
      if (from == to) continue;
      pairs.emplace_back(from, to);
      set.points.push_back({1, peer_copy(ends, from, to, context.random())});
    }
  }
  set.read = [matrix, pairs](std::span<const double> rates) {
    Matrix filled = matrix;
    for (std::size_t at = 0; at < pairs.size(); ++at)
      filled.values[pairs[at].first][pairs[at].second] = rates[at];
    const auto slowest = static_cast<std::size_t>(std::ranges::min_element(rates) - rates.begin());
    return std::vector<Reading>{
        {.points = every_point(rates), .variant = "copy", .charts = {.matrix = filled}},
        {.points = {slowest}, .variant = "copy"}};
  };
  return set;
}

// Both directions at once; and for the first of several GPUs, all of them at once and each pair.
std::vector<Case> cases_together(const GpuScope& scope, Bytes size) {
  std::vector cases{at_once_case(
      "both-ways", {{scope.gpu, Direction::to_device}, {scope.gpu, Direction::to_host}}, size)};
  const std::string backend = backend_of(scope.gpu.id());
  std::vector<GpuFacts> gpus = scope.request.gpus;
  std::erase_if(gpus, [&](const GpuFacts& gpu) { return backend_of(gpu.id()) != backend; });
  if (gpus.size() < 2 || gpus.front().id() != scope.gpu.id()) return cases;
  for (const Direction direction : {Direction::to_device, Direction::to_host}) {
    std::vector<Route> routes;
    for (const GpuFacts& gpu : gpus) routes.emplace_back(gpu, direction);
    cases.push_back(at_once_case(
        direction == Direction::to_device ? "all-to-device" : "all-to-host", routes, size));
  }
  // The slowest pair is a result too, since one bad link hardly moves the mean of all the pairs.
  const ExtraResult slowest{
      {"slowest-pair",
       {.kind = ResultKind::transfer, .title = "slowest pair", .headline = true},
       size}};
  cases.push_back(
      {.result = {"between-gpus",
                  {.kind = ResultKind::transfer, .title = "between GPUs", .headline = true},
                  size},
       .unit = "B/s",
       .method = FixedPoints{on_gpu(
           [gpus, size](GpuContext& context) { return open_peers(context, gpus, size); })},
       .extras = {slowest},
       .effort = std::max(0.8, static_cast<double>(gpus.size() * gpus.size()) / 16)});
  if (backend != "cuda") cases.back().skip("OpenCL has no copy between GPUs");
  return cases;
}

class TransferFixture {
 public:
  TransferFixture(GpuContext& context, Bytes size, bool to_device, bool pinned)
      : context_(context),
        to_device_(to_device),
        device_(context.gpu().allocate(size, std::nullopt)) {
    if (pinned) pinned_ = context.gpu().allocate_pinned(size);
    const std::span<std::byte> bytes = pinned ? pinned_->bytes() : pageable_.emplace(size).bytes();
    host_ = {reinterpret_cast<std::uint32_t*>(bytes.data()), size / sizeof(std::uint32_t)};
    for (std::size_t at = 0; at < host_.size(); ++at)
      host_[at] = to_device ? expected(at) : poison_word;
    fill_words(context.gpu(), context.stream(), *device_, 0, host_.size(),
               to_device ? std::vector{poison_word} : period_);
    copy();
    if (to_device ? find_wrong_word(context.gpu(), context.stream(), *device_,
                                    {period_, contiguous({1, host_.size()})})
                        .has_value()
                  : !host_is_right()) {
      throw WrongResult("the copy differs from its source");
    }
  }

  Sample sample(Seconds about) {
    const std::size_t sentinel = context_.random()() % host_.size();
    std::array word{poison_word};
    if (to_device_) {
      device_->upload<std::uint32_t>(sentinel, word);
    } else {
      host_[sentinel] = poison_word;
    }
    const Sample sample =
        time_passes(about, static_cast<double>(host_.size_bytes()), [&] { copy(); });
    device_->download<std::uint32_t>(sentinel, word);
    if (word[0] != expected(sentinel) || host_[sentinel] != expected(sentinel))
      throw WrongResult("word {} was not copied", sentinel);
    return sample;
  }

 private:
  [[nodiscard]] std::uint32_t expected(std::size_t at) const {
    return period_[at % period_.size()];
  }
  [[nodiscard]] bool host_is_right() const {
    for (std::size_t at = 0; at < host_.size(); ++at) {
      if (host_[at] != expected(at)) return false;
    }
    return true;
  }
  void copy() {
    to_device_ ? device_->upload<std::uint32_t>(0, host_)
               : device_->download<std::uint32_t>(0, host_);
  }

  GpuContext& context_;
  bool to_device_;
  std::unique_ptr<Buffer> device_;
  std::unique_ptr<PinnedMemory> pinned_;
  std::optional<Mapping> pageable_;
  std::span<std::uint32_t> host_;
  std::vector<std::uint32_t> period_ = pattern_period();
};

}  // namespace

std::vector<Case> gpu_cases(const GpuScope& scope) {
  // The size dwarfs the cost of starting a copy, yet allows a few samples over a slow link.
  const Bytes size = std::min(gpu_layout(scope.gpu, 1, scope.request.size).footprint(), 256 * mib);
  std::vector<Case> cases;
  for (const bool to_device : {true, false}) {
    for (const bool pinned : {true, false}) {
      const char* const memory = pinned ? "pinned" : "pageable";
      const auto open = [=](GpuContext& context) {
        const auto fixture = std::make_shared<TransferFixture>(context, size, to_device, pinned);
        return only_candidate(memory, [fixture](Seconds about) { return fixture->sample(about); });
      };
      // This measures the link, so it is not a memory rate and isn't compared with the memory bus.
      const std::string name = fmt::format("to-{}-{}", to_device ? "device" : "host", memory);
      cases.push_back({.result = {name, {ResultKind::transfer}, size},
                       .unit = "B/s",
                       .layout = {2, {{std::nullopt, size}}},
                       .method = Search{on_gpu(open), Search::Variants::one},
                       .effort = 0.8});
    }
  }
  std::ranges::move(cases_together(scope, size), std::back_inserter(cases));
  return cases;
}

}  // namespace cubeprobe::probes::transfer
