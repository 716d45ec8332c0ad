#include "app/config/memory_spec.hpp"

#include <algorithm>
#include <array>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::app {
namespace {

struct Kind {
  const char* name;
  std::uint64_t bits;  // Data bits per channel, or 0 if makers count channels differently.
  // In MT/s, with room for overclocking. A module's label, as in PC5-38400, is 8 times as much.
  std::uint64_t slowest;
  std::uint64_t fastest;
};

// A DDR5 channel is one module's two halves, as servers' data sheets count it.
constexpr std::array kinds{Kind{"DDR3", 64, 800, 3200},    Kind{"DDR4", 64, 1600, 5600},
                           Kind{"DDR5", 64, 3200, 12800},  Kind{"MRDIMM", 64, 6400, 17600},
                           Kind{"LPDDR4", 0, 1600, 4800},  Kind{"LPDDR4X", 0, 1600, 4800},
                           Kind{"LPDDR5", 0, 3200, 7500},  Kind{"LPDDR5X", 0, 4800, 12800},
                           Kind{"HBM2", 1024, 1000, 3200}, Kind{"HBM2E", 1024, 2000, 4000},
                           Kind{"HBM3", 1024, 3200, 8000}, Kind{"HBM3E", 1024, 4800, 10000}};

const Kind& kind_named(std::string_view word) {
  std::vector<std::string> names;
  for (const Kind& kind : kinds) names.push_back(lower_case(kind.name));
  const auto found = std::ranges::find(names, pick_name(word, names, "kind of memory"));
  return kinds.at(static_cast<std::size_t>(found - names.begin()));
}

// Removes and returns the part of `text` before the first separator.
std::string take_until(std::string& text, std::initializer_list<std::string_view> separators) {
  std::size_t end = text.size();
  std::size_t rest = text.size();
  for (const std::string_view separator : separators) {
    if (const std::size_t at = text.find(separator); at < end) {
      end = at;
      rest = at + separator.size();
    }
  }
  std::string part(trim(std::string_view(text).substr(0, end)));
  text = std::string(trim(std::string_view(text).substr(rest)));
  return part;
}

}  // namespace

probes::MemorySpec parse_memory_spec(std::string_view text) {
  std::string rest = lower_case(trim(text));
  if (rest.ends_with("b/s")) {
    const Bytes rate = parse_size(trim(text).substr(0, rest.size() - 2));
    return {std::string(trim(text)), static_cast<double>(rate)};
  }
  const std::uint64_t channels = to_number(take_until(rest, {"x", "×", "*"})).value_or(0);
  const std::string kind_word = take_until(rest, {"-", " "});
  const std::uint64_t speed = to_number(take_until(rest, {"mt/s", "/"})).value_or(0);
  if (rest.starts_with('/')) rest.erase(0, 1);
  const auto width = to_number(rest);
  if (channels == 0 || channels > 1024 || speed == 0 || (!rest.empty() && !width)) {
    throw UsageError("{:?} is not CHANNELSxKIND-SPEED, as in 8xDDR5-4800, or a rate like 307GB/s",
                     text);
  }
  const Kind& kind = kind_named(kind_word);
  if (speed < kind.slowest || speed > kind.fastest) {
    throw UsageError("{} runs at {} to {} MT/s, not {}", kind.name, kind.slowest, kind.fastest,
                     speed);
  }
  std::string name = fmt::format("{}x{}-{}", channels, kind.name, speed);
  const std::uint64_t bits = width.value_or(kind.bits);
  if (bits < 8 || bits > 2048 || !std::has_single_bit(bits)) {
    throw UsageError("{:?} needs the data bits of one channel, as in {}/32", text, name);
  }
  if (bits != kind.bits) name += fmt::format("/{}", bits);
  return {name, static_cast<double>(channels * speed * bits) / 8 * 1e6};
}

}  // namespace cubeprobe::app
