#include "lib/machine/slot_labels.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

constexpr std::size_t most_slots_on_a_channel = 3;

using Words = std::vector<std::string>;
using Channels = std::vector<FilledChannel>;

// A label's words and numbers, in lower case. "P1-DIMMA2" gives p, 1, dimm, a and 2.
Words words_of(const std::string& label) {
  Words words;
  int last_class = 0;
  for (const char c : lower_case(label)) {
    const auto byte = static_cast<unsigned char>(c);
    const int char_class = (std::isalpha(byte) != 0 ? 1 : 0) + (std::isdigit(byte) != 0 ? 2 : 0);
    if (char_class != 0 && char_class != last_class) words.emplace_back();
    if (char_class != 0) words.back() += c;
    last_class = char_class;
  }
  Words apart;
  for (const std::string& word : words) {
    const std::string stem = word.substr(0, word.size() - 1);
    const bool ends_in_id = stem == "dimm" || stem == "channel" || stem == "ch";
    apart.push_back(ends_in_id ? stem : word);
    if (ends_in_id) apart.push_back(word.substr(stem.size()));
  }
  return apart;
}

bool is_letter(const std::string& word) {
  return word.size() == 1 && !to_number(word);
}

struct LabelledSlot {
  Words locator;
  Words bank;
  Bytes bytes = 0;
  const MemorySlot* original = nullptr;
  std::string package;

  // For a label like "B12" or "DIMM_B12", the number. Otherwise 0.
  [[nodiscard]] std::uint64_t bare_number() const {
    const std::size_t size = locator.size();
    const bool bare = size == 2 || (size == 3 && locator[0] == "dimm");
    return bare && is_letter(letter()) ? to_number(locator.back()).value_or(0) : 0;
  }
  [[nodiscard]] const std::string& letter() const { return locator.at(locator.size() - 2); }
};
using Slots = std::vector<LabelledSlot>;

// Reads a package's or a channel's name from a slot. Empty if the slot's labels have none.
using Scheme = std::function<std::string(const LabelledSlot&)>;

std::string number_after(const Words& words, const std::set<std::string>& keywords) {
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (keywords.contains(words[at - 1]) && to_number(words[at])) return words[at];
  }
  return {};
}

// Gives each slot the package that its labels name, by the first scheme that agrees with the count.
void assign_packages(Slots& slots, std::size_t packages) {
  const std::set<std::string> socket{"cpu", "proc", "p", "socket"};
  const std::set<std::string> node{"node"};
  // A board may have more sockets than CPUs. But a "node" may be a memory controller,
  // so there must be exactly one of those for each package.
  const std::vector<std::pair<Scheme, bool>> schemes{
      {[&](const LabelledSlot& slot) { return number_after(slot.locator, socket); }, false},
      {[&](const LabelledSlot& slot) { return number_after(slot.bank, socket); }, false},
      {[&](const LabelledSlot& slot) { return number_after(slot.locator, node); }, true},
      {[&](const LabelledSlot& slot) { return number_after(slot.bank, node); }, true}};
  for (const auto& [package_of, exactly] : schemes) {
    std::set<std::string> named;
    std::set<std::string> filled;
    for (const LabelledSlot& slot : slots) {
      named.insert(package_of(slot));
      if (slot.bytes > 0) filled.insert(package_of(slot));
    }
    named.erase("");
    if (filled.contains("") || named.size() < packages) continue;
    if (exactly ? named.size() != packages : packages > 0 && filled.size() > packages) continue;
    for (LabelledSlot& slot : slots) slot.package = package_of(slot);
    return;
  }
}

// "P0_Node0_Channel2_Dimm1", "CPU1 CH7 D0" or "CPU0_C3D1": the words up to the channel's number.
std::string named_channel(const Words& words) {
  Words name;
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    const bool terse = words[at] == "c" && at + 2 < words.size() && words[at + 2] == "d";
    if (words[at] == "channel" || words[at] == "ch" || terse)
      return joined(name, " ") + ":" + words[at + 1];
    if (words[at] == "dimm" && to_number(words[at + 1])) {
      ++at;  // The slot's own number is no part of its channel's name.
    } else {
      name.push_back(words[at]);
    }
  }
  return {};
}

// "CPU1_DIMM_B2", "DIMM-2B" or "CPU0_DIMM_L": a letter for the channel, and perhaps a digit for its
// slot.
std::string lettered_channel(Words words) {
  if (words.size() < 2) return {};
  if (is_letter(words.back()) && to_number(words[words.size() - 2]))
    std::swap(words.back(), words[words.size() - 2]);
  if (const auto slot = to_number(words.back())) {
    if (*slot > most_slots_on_a_channel) return {};
    words.pop_back();
  }
  return is_letter(words.back()) ? joined(words, " ") : "";
}

// Letters stand for channels only if every slot has one. A label with no number is let pass, since
// an empty slot may have no real label.
bool has_only_lettered_slots(const Slots& slots) {
  return std::ranges::all_of(slots, [](const LabelledSlot& slot) {
    return !lettered_channel(slot.locator).empty() ||
           std::ranges::none_of(slot.locator,
                                [](const auto& word) { return to_number(word).has_value(); });
  });
}

// Nothing if the scheme leaves out a module, or puts more on a channel than one can hold.
std::optional<ChannelUse> grouped_by(const Scheme& channel_of, const Slots& slots) {
  std::map<std::pair<std::string, std::string>, std::vector<const LabelledSlot*>> groups;
  for (const LabelledSlot& slot : slots) {
    const std::string channel = channel_of(slot);
    if (channel.empty() && slot.bytes > 0) return std::nullopt;
    if (!channel.empty()) groups[{slot.package, channel}].push_back(&slot);
  }
  // A board may have sockets without a CPU.
  const auto is_in_use = [&](const std::string& package) {
    return std::ranges::any_of(
        slots, [&](const LabelledSlot& slot) { return slot.package == package && slot.bytes > 0; });
  };
  ChannelUse use;
  std::set<const MemorySlot*> free_slots;  // Their addresses keep the firmware's order.
  for (const auto& [name, members] : groups) {
    FilledChannel channel{name.first};
    std::set<Words> locators;
    for (const LabelledSlot* const slot : members) {
      channel.bytes += slot->bytes;
      if (slot->bytes > 0 && !locators.insert(slot->locator).second) return std::nullopt;
    }
    if (members.size() > most_slots_on_a_channel) return std::nullopt;
    if (channel.bytes > 0) {
      use.filled.push_back(channel);
    } else if (is_in_use(channel.package)) {
      free_slots.insert(members.front()->original);
    }
  }
  for (const MemorySlot* const slot : free_slots) use.slots_of_empty_channels.push_back(*slot);
  return use;
}

// "A1" to "A16": the letter is the package, and the numbers give the order in which to fill the
// slots. So the first slots are one on each channel, and the later ones go round again.
bool is_in_filling_order(const Slots& slots, std::size_t packages) {
  std::set<std::string> filled_packages;
  std::uint64_t highest = 0;
  for (const LabelledSlot& slot : slots) {
    if (slot.bare_number() == 0 || !slot.package.empty()) return false;
    highest = std::max(highest, slot.bare_number());
    if (slot.bytes > 0) filled_packages.insert(slot.letter());
  }
  return highest > most_slots_on_a_channel && (packages == 0 || filled_packages.size() <= packages);
}

std::optional<ChannelUse> by_filling_order(Slots slots, std::size_t channels) {
  const auto position = [](const LabelledSlot& slot) { return slot.bare_number() - 1; };
  std::map<std::string, std::size_t> in_first_slots;
  for (LabelledSlot& slot : slots) {
    slot.package = slot.letter();
    if (slot.bytes > 0 && position(slot) < channels) ++in_first_slots[slot.package];
  }
  for (const LabelledSlot& slot : slots) {
    // Boards differ in which channel a later slot is on. That matters only if some are empty.
    if (slot.bytes > 0 && position(slot) >= channels && in_first_slots[slot.package] < channels)
      return std::nullopt;
  }
  return grouped_by(
      [&](const LabelledSlot& slot) { return std::to_string(position(slot) % channels); }, slots);
}

// How many channels have a module, for one package whose slots are only numbered. Two guesses must
// agree: that firmware lists a channel's slots together, and that the user filled every channel
// before doubling one, as makers advise.
std::optional<std::size_t> count_by_position(std::span<const LabelledSlot> slots,
                                             std::size_t channels) {
  const auto modules = static_cast<std::size_t>(
      std::ranges::count_if(slots, [](const LabelledSlot& slot) { return slot.bytes > 0; }));
  const std::size_t spread = std::min(modules, channels);
  if (modules <= 1 || slots.size() <= channels) return spread;
  if (slots.size() > channels * most_slots_on_a_channel) return std::nullopt;
  if (modules == slots.size()) return spread;
  if (slots.size() % channels != 0) return std::nullopt;
  std::set<std::size_t> filled;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    if (slots[at].bytes > 0) filled.insert(at / (slots.size() / channels));
  }
  return filled.size() == spread ? std::optional(spread) : std::nullopt;
}

std::optional<Channels> by_position(const Slots& slots, std::size_t packages,
                                    std::size_t channels) {
  std::map<std::string, Slots> of_package;
  for (const LabelledSlot& slot : slots) of_package[slot.package].push_back(slot);
  Channels filled;
  for (const auto& [package, own] : of_package) {
    const auto count = count_by_position(own, package.empty() ? packages * channels : channels);
    if (!count) return std::nullopt;
    Channels modules;
    for (const LabelledSlot& slot : own) {
      if (slot.bytes > 0) modules.push_back({package, slot.bytes});
    }
    // Where modules share channels, it is not known which are together.
    if (modules.size() != *count) modules.assign(*count, {package});
    std::ranges::move(modules, std::back_inserter(filled));
  }
  return filled;
}

Slots labelled_slots(std::span<const MemorySlot> slots, std::size_t packages) {
  Slots labelled;
  for (const MemorySlot& slot : slots)
    labelled.push_back({words_of(slot.locator), words_of(slot.bank), slot.bytes, &slot});
  assign_packages(labelled, packages);
  return labelled;
}

}  // namespace

std::optional<ChannelUse> named_channels(std::span<const MemorySlot> slots, std::size_t packages,
                                         std::size_t channels) {
  const Slots labelled = labelled_slots(slots, packages);
  const std::size_t total = packages * channels;
  const auto possible = [&](const std::optional<ChannelUse>& found) {
    return found && (total == 0 || found->filled.size() <= total);
  };
  std::optional<ChannelUse> found =
      grouped_by([](const LabelledSlot& slot) { return named_channel(slot.locator); }, labelled);
  if (possible(found)) return found;
  found = grouped_by([](const LabelledSlot& slot) { return named_channel(slot.bank); }, labelled);
  // With one channel on each controller, as in a NUC11, every bank may be called "Channel 0".
  if (found && slots.size() > 1 && slots.size() <= total &&
      found->filled.size() + found->slots_of_empty_channels.size() == 1)
    return std::nullopt;
  if (possible(found)) return found;
  found.reset();
  if (is_in_filling_order(labelled, packages)) {
    if (channels > 0) found = by_filling_order(labelled, channels);
  } else if (has_only_lettered_slots(labelled)) {
    found = grouped_by([](const LabelledSlot& slot) { return lettered_channel(slot.locator); },
                       labelled);
  }
  return possible(found) ? found : std::nullopt;
}

std::optional<ChannelUse> channel_use(std::span<const MemorySlot> slots, std::size_t packages,
                                      std::size_t channels) {
  if (auto named = named_channels(slots, packages, channels)) return named;
  const Slots labelled = labelled_slots(slots, packages);
  if (packages * channels == 0 || is_in_filling_order(labelled, packages)) return std::nullopt;
  const auto filled = by_position(labelled, packages, channels);
  if (!filled || filled->size() > packages * channels) return std::nullopt;
  return ChannelUse{*filled};
}

}  // namespace cubeprobe
