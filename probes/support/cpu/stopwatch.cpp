#include "probes/support/cpu/stopwatch.hpp"

#include <array>

namespace cubeprobe::probes {

Sample sample_of(std::span<const Tally> tallies, double work_per_element) {
  Sample sample;
  Seconds cpu_time{};
  for (const Tally& tally : tallies) {
    sample.work += static_cast<double>(tally.elements) * work_per_element;
    sample.elapsed += std::chrono::nanoseconds(tally.elapsed_ns);
    cpu_time += std::chrono::nanoseconds(tally.cpu_ns);
  }
  sample.elapsed /= static_cast<double>(tallies.size());
  sample.cpu_time = cpu_time;
  return sample;
}

Stopwatch::Stopwatch(CpuDevice& device, std::size_t words)
    : device_(device),
      words_(device.allocate(words * sizeof(std::uint64_t), std::nullopt)),
      tallies_(device.allocate(device.cpus().size() * sizeof(Tally), std::nullopt)) {}

std::vector<Tally> Stopwatch::run(const Kernel& kernel, const WorkerSet& worker_set,
                                  Seconds duration,
                                  const std::function<void(Launcher&)>& bind_more) {
  words_->upload<std::uint64_t>(0, std::array<std::uint64_t, 1>{});
  const auto stream = device_.open_stream_on(worker_set);
  Launcher launcher(*stream);
  launcher.output(all_words(*words_)).output(all_words(*tallies_)).scalar(nanoseconds(duration));
  if (bind_more) bind_more(launcher);
  launcher.launch(kernel, one_cube_of(worker_set.size()));
  stream->wait();

  std::vector<Tally> tallies(worker_set.size());
  tallies_->download<Tally>(0, tallies);
  return tallies;
}

Binding all_words(Buffer& buffer) {
  return array_of<std::uint64_t>(buffer, 0, buffer.size() / sizeof(std::uint64_t));
}

}  // namespace cubeprobe::probes
