// The PCIe links, from the attributes in the kernel's pci-sysfs.c.
#include <set>
#include <sstream>

#include "lib/machine/read_platform.hpp"
#include "lib/machine/system_files.hpp"

namespace cubeprobe {
namespace {

// `which` is "current" or "max". A speed reads "8.0 GT/s PCIe", "8 GT/s" or "Unknown".
std::optional<LinkMode> link_mode(const std::filesystem::path& device, const std::string& which) {
  constexpr std::uint64_t most_lanes = 32;  // A device that is absent reads as 63 or 255.
  const std::uint64_t lanes = number_in(device / (which + "_link_width")).value_or(0);
  LinkMode mode{static_cast<unsigned>(lanes)};
  std::istringstream(read_system_file(device / (which + "_link_speed"))) >> mode.gigatransfers;
  if (lanes == 0 || lanes > most_lanes || mode.gigatransfers <= 0) return std::nullopt;
  return mode;
}

std::string device_kind(const std::filesystem::path& device) {
  const std::map<std::string, std::string> by_class{{"0x01", "storage"},
                                                    {"0x02", "network"},
                                                    {"0x03", "GPU"},
                                                    {"0x06", "bridge"},
                                                    {"0x12", "GPU"}};
  const auto found = by_class.find(read_system_file(device / "class").substr(0, 4));
  return found == by_class.end() ? "other" : found->second;
}

// Below a host bridge, such as "pci0000:00", the folders alternate between a port that leads down
// and the device at the other end of its link, which may be a switch with more ports.
bool is_below_a_link(const std::filesystem::path& device) {
  std::size_t depth = 0;
  for (const std::filesystem::path& part : device)
    depth = part.string().starts_with("pci") ? 0 : depth + 1;
  return depth > 0 && depth % 2 == 0;
}

// Each device's folder lies in that of the port above it. Reading a suspended one would wake it.
std::vector<std::filesystem::path> active_devices(const std::filesystem::path& root) {
  std::vector<std::filesystem::path> devices;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(root / "sys/bus/pci/devices", absent)) {
    std::filesystem::path device = std::filesystem::canonical(entry.path(), absent);
    if (!absent && read_system_file(device / "power/runtime_status") != "suspended")
      devices.push_back(std::move(device));
  }
  return devices;
}

// An idle AMD card gives up lanes too. Its driver lists the link's levels from the lowest up, and
// marks the present one with a star.
bool has_lowered_its_link(const std::filesystem::path& gpu) {
  const std::string levels = read_system_file(gpu / "pp_dpm_pcie");
  return mentions(levels, "*") && !levels.ends_with('*');
}

}  // namespace

Bytes read_graphics_memory(const std::filesystem::path& root) {
  Bytes total = 0;
  for (const std::filesystem::path& device : active_devices(root)) {
    // This port leads to the devices inside AMD's CPUs. A card's memory is its own.
    if (device.parent_path().string().ends_with(":00:08.1"))
      total += number_in(device / "mem_info_vram_total").value_or(0);
  }
  return total;
}

std::vector<PcieLink> read_pcie_links(const std::filesystem::path& root) {
  const std::vector<std::filesystem::path> devices = active_devices(root);
  std::set<std::filesystem::path> idle;
  for (const std::filesystem::path& device : devices) {
    // The link that is lowered may be that of a switch on the card.
    if (has_lowered_its_link(device)) idle.insert({device, device.parent_path().parent_path()});
  }
  std::vector<PcieLink> links;
  for (const std::filesystem::path& device : devices) {
    const std::string address = device.filename();
    // A device's other functions share the link of its first.
    if (!address.ends_with(":00.0") || !is_below_a_link(device) || idle.contains(device)) continue;
    const auto current = link_mode(device, "current");
    const auto own = link_mode(device, "max");
    const auto port = link_mode(device.parent_path(), "max");
    if (!current || !own || !port) continue;
    links.push_back(
        {address,
         device_kind(device),
         *current,
         {std::min(own->lanes, port->lanes), std::min(own->gigatransfers, port->gigatransfers)}});
  }
  std::ranges::sort(links, {}, &PcieLink::address);
  return links;
}

}  // namespace cubeprobe
