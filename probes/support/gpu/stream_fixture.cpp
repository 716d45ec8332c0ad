#include "probes/support/gpu/stream_fixture.hpp"

#include <array>
#include <bit>
#include <numeric>

#include "kernels/gpu/words.hpp"

namespace cubeprobe::probes {
namespace {

using Words = std::vector<std::uint32_t>;

Words expected_period(const Access& access, const Words& first, const Words& second) {
  if (access.sources == 0) return written_period();
  Words expected = first;
  for (std::size_t at = 0; at < first.size(); ++at) {
    const auto one = std::bit_cast<float>(first[at]);
    const auto other = std::bit_cast<float>(second[at]);
    if (access.stores()) {
      expected[at] = std::bit_cast<std::uint32_t>(access.reference(one, other));
    } else if (access.sources == 2) {
      expected[at] = static_cast<std::uint32_t>(static_cast<std::int32_t>(one * other));
    }
  }
  return expected;
}

// The sum, modulo 2^32, of the first `count` words of the repeated period.
std::uint32_t periodic_sum(std::span<const std::uint32_t> period, std::uint64_t count) {
  const auto rest = period.first(count % period.size());
  return static_cast<std::uint32_t>(count / period.size()) *
             std::accumulate(period.begin(), period.end(), 0U) +
         std::accumulate(rest.begin(), rest.end(), 0U);
}

}  // namespace

Traffic traffic_of(const Access& access) {
  return {static_cast<int>(access.sources), access.stores(), access.scalar != 0};
}

std::vector<GpuVariant> stream_variants(const GpuFacts& gpu) {
  // A CPU runs a cube's units one after the other, so cubes that stride are much slower there.
  const auto counts = gpu.is_cpu ? std::vector{0U} : std::vector{8U, 4U, 16U, 32U, 0U};
  std::vector<GpuVariant> variants;
  for (const std::uint32_t cubes : counts) {
    for (const int width : load_widths(gpu)) {
      for (const int unroll : gpu_unrolls) variants.push_back({width, unroll, cubes});
    }
  }
  return variants;
}

struct GpuStreamFixture::Setup {
  std::string name;
  Laps extent;
  std::unique_ptr<Buffer> sums;  // Null unless the access only reads.
  GpuCall call;
  GpuPass pass;
};

GpuStreamFixture::GpuStreamFixture(GpuContext& context, Access access, Bytes array_bytes)
    : context_(context),
      access_(std::move(access)),
      floats_(array_bytes / sizeof(float)),
      first_(pattern_period()) {
  const Words second = pattern_period(first_.size(), access_.second);
  expected_ = expected_period(access_, first_, second);
  for (unsigned at = 0; at < access_.arrays(); ++at) {
    arrays_.push_back(context.gpu().allocate(array_bytes, std::nullopt));
    fill(*arrays_.back(), floats_, at == 0 ? first_ : second);
  }
}

void GpuStreamFixture::fill(Buffer& buffer, std::uint64_t floats,
                            std::span<const std::uint32_t> period) const {
  fill_words(context_.gpu(), context_.stream(), buffer, 0, floats, period);
}

Candidate GpuStreamFixture::candidate(const GpuVariant& variant, Laps extent) {
  const GpuFacts& gpu = context_.facts();
  std::unique_ptr<Buffer> sums;
  if (!access_.stores()) {
    sums = context_.gpu().allocate(stream_sums(gpu, variant, extent) * sizeof(std::uint32_t),
                                   std::nullopt);
  }
  GpuCall call = stream_call(
      gpu, context_.stream(), traffic_of(access_), access_.scalar, variant, extent,
      {*arrays_.front(), *arrays_.at(access_.sources == 2 ? 1 : 0), sums ? *sums : destination()});
  const auto setup = std::make_shared<Setup>(
      Setup{describe_gpu_variant(variant).name, extent, std::move(sums), std::move(call)});
  setup->pass = {
      [this, own = setup.get()] {
        own->call();
        ++launches_;
      },
      static_cast<double>(extent.floats * extent.laps * sizeof(float) * access_.transfers())};
  return {[fixture = shared_from_this(), setup](Seconds about) {
            return fixture->sample(*setup, about);
          },
          [fixture = shared_from_this(), setup] { fixture->verify(*setup); }};
}

void GpuStreamFixture::check_sums(const Setup& setup) const {
  Words sums(setup.sums->size() / sizeof(std::uint32_t));
  setup.sums->download<std::uint32_t>(0, sums);
  const std::uint32_t expected =
      static_cast<std::uint32_t>(setup.extent.laps) * periodic_sum(expected_, setup.extent.floats);
  if (std::accumulate(sums.begin(), sums.end(), 0U) != expected)
    throw WrongResult("{} gave a wrong sum", setup.name);
}

void GpuStreamFixture::verify(Setup& setup) {
  const std::uint64_t floats = setup.extent.floats;
  if (access_.stores()) fill(destination(), floats, access_.in_place ? first_ : Words{poison_word});
  launches_ = 0;
  setup.pass.launch();
  context_.stream().wait();
  if (!access_.stores()) {
    check_sums(setup);
  } else if (const auto wrong = find_wrong_word(context_.gpu(), context_.stream(), destination(),
                                                {expected_, contiguous({1, floats})})) {
    throw WrongResult("{} stored a wrong value at element {}", setup.name, *wrong);
  }
}

// Poisons one random output word first, so a sample that skips its work is caught.
Sample GpuStreamFixture::sample(Setup& setup, Seconds about) {
  Buffer& out = setup.sums ? *setup.sums : destination();
  const std::uint64_t sentinel =
      context_.random()() % (setup.sums ? out.size() / sizeof(std::uint32_t) : setup.extent.floats);
  std::array word{poison_word};
  context_.warm_up(setup.pass);
  if (!access_.in_place) out.upload<std::uint32_t>(sentinel, word);
  const Sample sample = context_.time(setup.pass, about);
  if (setup.sums) {
    check_sums(setup);
    return sample;
  }
  const Words& expected = access_.in_place && launches_ % 2 == 0 ? first_ : expected_;
  out.download<std::uint32_t>(sentinel, word);
  if (word[0] != expected[sentinel % expected.size()]) {
    throw WrongResult("{} stored a wrong value at element {}", setup.name, sentinel);
  }
  return sample;
}

}  // namespace cubeprobe::probes
