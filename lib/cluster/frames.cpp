#include "lib/cluster/frames.hpp"

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::cluster {
namespace {

// Slurm keeps a line whole only up to 1024 bytes.
constexpr std::size_t part_bytes = 768;
constexpr std::size_t most_parts = 64 * mib / part_bytes;

}  // namespace

std::vector<std::string> frames_of(const Json& message, std::string_view sender) {
  // These characters occur only in strings, and could pass for a label, marker or separator.
  const std::string text =
      escaped(message.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace),
              {{' ', R"(\u0020)"}, {'<', R"(\u003c)"}, {'@', R"(\u0040)"}});
  const std::string hash = stable_hash(text);
  const std::size_t count = divide_up(text.size(), part_bytes);
  std::vector<std::string> frames;
  for (std::size_t at = 0; at < count; ++at) {
    frames.push_back(fmt::format("{}{}:{}:{}:{}:{}\n", frame_marker, sender, hash, at, count,
                                 text.substr(at * part_bytes, part_bytes)));
  }
  return frames;
}

Arrival FrameReader::take(std::string_view frame) {
  std::string_view rest = trim(frame.substr(frame_marker.size()));
  const auto field = [&rest] {
    const std::string_view first = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(first.size() + 1, rest.size()));
    return std::string(first);
  };
  Arrival arrival{field()};
  const std::string hash = field();
  const auto index = to_number(field());
  const auto count = to_number(field());
  if (!index || !count || *index >= *count || *count > most_parts || rest.size() > part_bytes) {
    return {};
  }
  const auto message = parts_.try_emplace(arrival.sender + ":" + hash).first;
  message->second[*index] = rest;
  if (message->second.size() < *count) return arrival;
  std::string text;
  for (const auto& [at, part] : message->second) text += part;
  parts_.erase(message);
  try {
    if (stable_hash(text) == hash) arrival.message = parse_json(text);
  } catch (const UsageError&) {
    arrival.message.reset();
  }
  return arrival;
}

}  // namespace cubeprobe::cluster
