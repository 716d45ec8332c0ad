// Works out from the slots' labels which memory channels hold modules. SMBIOS has no field for a
// slot's channel, and each maker labels the slots in its own way.
#pragma once

#include <span>

#include "lib/machine/platform.hpp"

namespace cubeprobe {

struct FilledChannel {
  std::string package;  // As the labels name it. Empty if they don't.
  Bytes bytes = 0;      // 0 if it is known only that the channel holds something.
};

struct ChannelUse {
  std::vector<FilledChannel> filled;
  // A slot of each empty channel, where the labels name channels.
  std::vector<MemorySlot> slots_of_empty_channels;
};

// An empty slot in `slots` has 0 bytes. `channels` is the count in each package, and it or
// `packages` is 0 if unknown. Gives nothing unless the labels or the slots' order settle the
// matter.
std::optional<ChannelUse> channel_use(std::span<const MemorySlot> slots, std::size_t packages,
                                      std::size_t channels);
// Likewise, but only by the labels, so it holds for a part of the slots too.
std::optional<ChannelUse> named_channels(std::span<const MemorySlot> slots, std::size_t packages,
                                         std::size_t channels);

}  // namespace cubeprobe
