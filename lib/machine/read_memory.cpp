// The memory's slots from udev's database, and its modules from EDAC.
#include "lib/machine/read_platform.hpp"
#include "lib/machine/system_files.hpp"

namespace cubeprobe {
namespace {

using UdevProperties = std::map<std::string, std::string>;

MemorySlot slot_from(UdevProperties& saved) {
  const auto number = [&](const char* key) {
    constexpr std::uint64_t in_extended_field = 65535;  // udev doesn't read that field.
    const std::uint64_t value = to_number(saved[key]).value_or(0);
    return value < in_extended_field ? static_cast<unsigned>(value) : 0;
  };
  const bool persistent = mentions(saved["TYPE_DETAIL"], "Non-Volatile") ||
                          mentions(saved["MEMORY_TECHNOLOGY"], "Optane") ||
                          mentions(saved["TYPE"], "non-volatile");
  // Up to version 255, systemd has no name for DDR5 and writes "<OUT OF SPEC>".
  const std::string& type = saved["TYPE"];
  const bool unnamed = type == "<OUT OF SPEC>" || type == "Unknown" || type == "Other";
  MemorySlot slot{saved["LOCATOR"], saved["BANK_LOCATOR"], to_number(saved["SIZE"]).value_or(0)};
  if (slot.bytes == 0) return slot;
  if (!unnamed || persistent) slot.type = persistent ? "Non-volatile" : type;
  slot.rated_mts = number("SPEED_MTS");
  slot.configured_mts = number("CONFIGURED_SPEED_MTS");
  slot.data_bits = number("DATA_WIDTH");
  slot.form_factor = saved["FORM_FACTOR"];
  slot.part_number = saved["PART_NUMBER"];
  return slot;
}

// udev keeps 16,383 bytes of what dmi_memory_id prints, which is about 18 modules, and then drops
// blanks and repeated keys from those. A list that is about so long is whole only if it has as many
// slots as it declares, and the last has as many keys as another.
bool is_cut(std::span<const std::string> lines,
            const std::map<std::uint64_t, UdevProperties>& devices) {
  std::size_t printed = 0;
  for (const std::string& line : lines) printed += line.size() - std::string_view("E:").size() + 1;
  if (devices.empty() || printed < 15000 || printed > 16384) return false;
  const auto like_the_last = std::ranges::count_if(devices, [&](const auto& device) {
    return device.second.size() == devices.rbegin()->second.size();
  });
  return like_the_last == 1 ||
         std::ranges::count(lines, fmt::format("E:MEMORY_ARRAY_NUM_DEVICES={}", devices.size())) ==
             0;
}

// The drivers of Xeons and of AMD's CPUs count 64-bit channels. Those of Intel's desktop CPUs count
// halves of DDR5 channels, and the firmware's driver, ghes_edac, counts none.
std::optional<unsigned> channel_of(const std::filesystem::path& module, std::string_view driver) {
  const bool counts_channels = mentions(driver, "Socket#") || mentions(driver, "SrcID#") ||
                               (driver.starts_with('F') && mentions(driver, "h"));
  if (!counts_channels || !mentions(read_system_file(module / "dimm_mem_type"), "-DDR"))
    return std::nullopt;
  const std::vector<std::string> words = split(read_system_file(module / "dimm_location"), ' ');
  for (std::size_t at = 1; at < words.size(); ++at) {
    const auto number = to_number(words[at]);
    if (number && words[at - 1] == "channel") return static_cast<unsigned>(*number);
  }
  return std::nullopt;
}

}  // namespace

// The keys are those of systemd's dmi_memory_id: "E:MEMORY_DEVICE_3_SIZE=17179869184".
SlotList read_memory_slots(const std::filesystem::path& root) {
  constexpr std::string_view prefix = "E:MEMORY_DEVICE_";
  std::map<std::uint64_t, UdevProperties> devices;
  std::vector<std::string> lines = split(read_system_file(root / "run/udev/data/+dmi:id"), '\n');
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("E:MEMORY_"); });
  for (const std::string& line : lines) {
    const std::size_t key = line.find('_', prefix.size());
    const std::size_t equals = line.find('=');
    if (!line.starts_with(prefix) || equals == std::string::npos || key > equals) continue;
    if (const auto index = to_number(line.substr(prefix.size(), key - prefix.size())))
      devices[*index][line.substr(key + 1, equals - key - 1)] = line.substr(equals + 1);
  }
  SlotList list{.is_cut = is_cut(lines, devices)};
  // The last slot lacks some of its lines, and may end in a part of one.
  if (list.is_cut) devices.erase(std::prev(devices.end()));
  for (auto& [index, properties] : devices) {
    // The table also lists the firmware's own flash chip.
    constexpr Bytes smallest_module = 256 * mib;
    const MemorySlot slot = slot_from(properties);
    if (slot.bytes == 0 || slot.bytes >= smallest_module) list.slots.push_back(slot);
  }
  return list;
}

std::vector<EdacModule> read_edac_modules(const std::filesystem::path& root) {
  std::vector<EdacModule> modules;
  for (const auto& [controller, folder] : numbered_in(root / "sys/devices/system/edac/mc", "mc")) {
    const std::string driver = read_system_file(folder / "mc_name");
    for (const char* const prefix : {"dimm", "rank"}) {
      for (const auto& [index, module] : numbered_in(folder, prefix)) {
        modules.push_back({read_system_file(module / "dimm_label"), controller,
                           channel_of(module, driver), number_in(module / "size").value_or(0) * mib,
                           number_in(module / "dimm_ce_count").value_or(0) +
                               number_in(module / "dimm_ue_count").value_or(0)});
      }
    }
  }
  return modules;
}

}  // namespace cubeprobe
