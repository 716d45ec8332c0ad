#include "lib/report/memory_bus.hpp"

#include <random>

#include "lib/analysis/health/findings.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/report/memory_speed.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

// A slot's locator and bank, from its package, its channel and its place on that channel.
using Labeller = std::function<std::pair<std::string, std::string>(unsigned, unsigned, unsigned)>;

constexpr unsigned channels_in_a_package = 8;

// Two Sapphire Rapids packages, with two slots on each channel. `filled` has an x for each module.
DeviceReport server_with(std::string_view filled, const Labeller& label) {
  DeviceReport cpu{.id = "cpu",
                   .name = "Intel(R) Xeon(R) Platinum 8480+",
                   .machine = imagined_machine("pack:2 numa:1 core:2 pu:1"),
                   .conditions = {.cpu_signature = "GenuineIntel-6-143-8"}};
  Platform platform{.packages = 2};
  for (unsigned at = 0; at < filled.size(); ++at) {
    const auto [locator, bank] = label(at / 16, at / 2 % channels_in_a_package, at % 2);
    platform.slots.push_back(filled[at] == 'x'
                                 ? MemorySlot{locator, bank, 32 * gib, "DDR5", 4800, 4800}
                                 : MemorySlot{locator, bank});
  }
  cpu.platform = platform;
  return cpu;
}

// Makers' ways of naming a channel: each has the package, the channel and the slot somewhere.
Labeller labelled(const char* locator, const char* bank) {
  return [=](unsigned package, unsigned channel, unsigned slot) {
    const auto text = [&](const char* pattern) {
      return fmt::format(fmt::runtime(pattern), fmt::arg("p", package), fmt::arg("c", channel),
                         fmt::arg("s", slot), fmt::arg("l", static_cast<char>('A' + channel)),
                         fmt::arg("n", 2 * channel + slot + 1));
    };
    return std::pair(text(locator), text(bank));
  };
}

std::string repeated(std::string_view part, std::size_t times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

std::vector<std::string> ids_found_on(const DeviceReport& cpu) {
  std::vector<std::string> ids;
  for (const Finding& finding : health::findings_of({.devices = {cpu}})) ids.push_back(finding.id);
  return ids;
}

std::vector<MemorySlot>& slots_of(DeviceReport& cpu) {
  if (!cpu.platform) throw std::logic_error("the CPU has no platform");
  return cpu.platform->slots;
}

TEST_CASE("any population's filled channels are counted, however the labels name them") {
  const std::vector<Labeller> labellers{labelled("CPU{p}_DIMM_{l}{s}", "NODE 0"),
                                        labelled("P{p}-DIMM{l}{s}", ""),
                                        labelled("CPU{p} DIMM-{s}{l}", ""),
                                        labelled("DIMM_{l}{s}", "NODE {p}"),
                                        labelled("DIMM {s}", "P{p} CHANNEL {l}"),
                                        labelled("CPU{p} CH{c} D{s}", "Not Specified"),
                                        labelled("CPU{p}_C{c}D{s}", "BANK {n}"),
                                        labelled("DIMM{p}{c}{s} J2", "_Node{p}_Channel{c}_Dimm{s}"),
                                        labelled("Controller{p}-Channel{l}-DIMM{s}", "BANK 0")};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (int trial = 0; trial < 50; ++trial) {
    std::string filled = "x";
    while (filled.size() < 32) filled += random() % 2 == 0 ? 'x' : '.';
    std::size_t channels = 0;
    for (std::size_t at = 0; at < 32; at += 2) channels += filled.substr(at, 2) == ".." ? 0U : 1U;
    for (const Labeller& label : labellers) {
      CAPTURE(filled, label(1, 2, 1).first);
      const MemoryBus bus = memory_bus_of(server_with(filled, label));
      CHECK(bus.channels == 16);
      CHECK(bus.rate() == static_cast<double>(channels) * 4800e6 * 8);
    }
  }
}

TEST_CASE("slots that are only numbered give a count only where it is beyond doubt") {
  const auto count = [](const std::string& filled) {
    return memory_bus_of(server_with(filled, labelled("PROC {p} DIMM {n}", ""))).channels_filled();
  };
  CHECK(count(repeated("x", 32)) == 16);
  CHECK(count(repeated(".x", 16)) == 16);
  CHECK(count(repeated("x...", 8)) == 8);
  CHECK_FALSE(count(repeated("xxxxxxxx........", 2)));
  CHECK(memory_bus_of(server_with(repeated("x.", 16), labelled("D{n}", "/SYS/MB/P{p}")))
            .channels_filled() == 16);
}

TEST_CASE("slots that are numbered in the order to fill them are on a channel each") {
  const Labeller label = [](unsigned package, unsigned channel, unsigned slot) {
    return std::pair(fmt::format("{:c}{}", 'A' + package, 2 * channel + slot + 1), std::string());
  };
  const auto count = [&](const char* package) {
    return memory_bus_of(server_with(repeated(package, 2), label)).channels_filled();
  };
  CHECK(count("xxxxxxxx........") == 16);
  CHECK(count("xxxxxxxxxxxx....") == 16);
  CHECK(count("xx..............") == 4);
  const Labeller prefixed = [&](unsigned package, unsigned channel, unsigned slot) {
    return std::pair("DIMM_" + label(package, channel, slot).first, std::string());
  };
  CHECK(memory_bus_of(server_with(repeated("xxx.............", 2), prefixed)).channels_filled() ==
        6);
  CHECK_FALSE(count("xx......xx......"));
}

TEST_CASE("a guest's slots, unknown memory and a doubtful speed give no bus rate") {
  const DeviceReport server = server_with(repeated("x.", 16), labelled("CPU{p}_{l}{s}", ""));
  const auto rate_after = [&](const std::function<void(MemorySlot&)>& change) {
    DeviceReport cpu = server;
    for (MemorySlot& slot : slots_of(cpu)) change(slot);
    return memory_bus_of(cpu).rate();
  };
  CHECK(rate_after([](MemorySlot& slot) { slot.type.clear(); }) == 16 * 4800e6 * 8);
  CHECK_FALSE(rate_after([](MemorySlot& slot) { slot.type = "LPDDR5"; }));
  CHECK_FALSE(rate_after([](MemorySlot& slot) { slot.configured_mts = 0; }));
  CHECK_FALSE(rate_after([](MemorySlot& slot) { slot.rated_mts = 9600; }));
  DeviceReport guest = server;
  guest.platform = {.hypervisor = "KVM", .packages = 2, .slots = present(server.platform).slots};
  CHECK_FALSE(memory_bus_of(guest).channels);
  CHECK_FALSE(memory_bus_of(guest).rate());
}

TEST_CASE("some of the packages have their part of the bus only if all are filled alike") {
  const auto of_one_package = [](const std::string& filled) {
    DeviceReport cpu = server_with(filled, labelled("CPU{p}_{l}{s}", ""));
    cpu.machine = imagined_machine("pack:2 numa:1 core:2 pu:1", {.packages = {.max = 1}});
    return usable_bus_rate(cpu, memory_bus_of(cpu));
  };
  CHECK(of_one_package(repeated("x.", 16)) == 8 * 4800e6 * 8);
  CHECK(of_one_package(repeated("x...", 8)) == 4 * 4800e6 * 8);
  CHECK_FALSE(of_one_package(repeated("x.", 15) + ".."));
}

TEST_CASE("empty, uneven and doubled channels are each named") {
  using Ids = std::vector<std::string>;
  const Labeller label = labelled("CPU{p}_{l}{s}", "");
  CHECK(ids_found_on(server_with(repeated("x.", 16), label)).empty());
  CHECK(ids_found_on(server_with(repeated("x...", 8), label)) == Ids{"empty-memory-channels"});
  CHECK(ids_found_on(server_with(repeated("xxx.", 8), label)) == Ids{"uneven-memory-channels"});
  CHECK(ids_found_on(server_with(repeated("x.", 15) + "..", label)) ==
        Ids{"empty-memory-channels", "uneven-memory-channels"});
  CHECK(ids_found_on(server_with(repeated("x.", 8) + repeated("..", 8), label)) ==
        Ids{"empty-memory-channels", "uneven-memory-channels"});
  DeviceReport mirrored = server_with(repeated("x.", 16), label);
  for (const Bytes usable : {503 * gib, 472 * gib}) {
    mirrored.platform = {.packages = 2, .memory = usable, .slots = slots_of(mirrored)};
    CHECK(ids_found_on(mirrored) == (usable > 500 * gib ? Ids{} : Ids{"missing-memory"}));
    CHECK(memory_bus_of(mirrored).rate().has_value() == (usable > 500 * gib));
  }
  for (const char* const channel : {"xx", "x."}) {
    DeviceReport cpu = server_with(repeated(channel, 16), label);
    for (MemorySlot& slot : slots_of(cpu)) slot.configured_mts = 4400;
    // With one module on a channel, a low speed is the CPU's limit and no finding.
    CHECK(ids_found_on(cpu) ==
          (channel == std::string("xx") ? Ids{"memory-slowed-by-population"} : Ids{}));
  }
}

// A desktop or notebook with two channels.
DeviceReport client_with(std::vector<MemorySlot> slots, Bytes usable = 0) {
  return {.id = "cpu",
          .name = "11th Gen Intel(R) Core(TM) i7-1165G7",
          .conditions = {.cpu_signature = "GenuineIntel-6-140-1"},
          .platform = Platform{.packages = 1, .memory = usable, .slots = std::move(slots)}};
}

MemorySlot module_in(const char* locator, const char* bank = "") {
  return {locator, bank, 8 * gib, "DDR4", 3200, 3200, 64};
}

TEST_CASE("a notebook's channels are counted, whatever its firmware lists") {
  const auto filled = [](std::vector<MemorySlot> slots, Bytes usable = 0) {
    return memory_bus_of(client_with(std::move(slots), usable)).channels_filled();
  };
  CHECK(filled({module_in("SODIMM1", "Channel 0 Slot 0"),
                module_in("SODIMM2", "Channel 0 Slot 0")}) == 2);
  CHECK(filled({module_in("CAMM")}) == 2);
  CHECK(filled({module_in("ChannelA-DIMM0")}, 7 * gib) == 1);
  // Soldered memory that is not listed.
  CHECK(filled({module_in("ChannelA-DIMM0")}, 15 * gib) == 2);
  const MemorySlot soldered{"A", "", 8 * gib, "", 6400, 6400, 32, "Row Of Chips"};
  CHECK(!filled({soldered}));
}

TEST_CASE("an empty channel is named, and a module that shares one is to be moved") {
  const auto findings =
      health::findings_of({.devices = {client_with({module_in("DIMM 0", "CHANNEL A"),
                                                    module_in("DIMM 1", "CHANNEL A"),
                                                    {"DIMM 0", "CHANNEL B"},
                                                    {"DIMM 1", "CHANNEL B"}})}});
  REQUIRE(findings.size() == 1);
  CHECK_THAT(findings.front().evidence, mentions("CHANNEL B DIMM 0"));
  CHECK_THAT(findings.front().advice, mentions("Move a module"));
}

TEST_CASE("the small Rome models need only four of their channels") {
  DeviceReport cpu = server_with(repeated("x...", 8), labelled("CPU{p}_{l}{s}", ""));
  cpu.conditions.cpu_signature = "AuthenticAMD-23-49-0";
  cpu.name = "AMD EPYC 7282 16-Core Processor";
  CHECK(ids_found_on(cpu).empty());
  cpu.name = "AMD EPYC 7302 16-Core Processor";
  CHECK(ids_found_on(cpu).size() == 1);
}

TEST_CASE("where a list of slots is cut, the kernel's memory gives the channels or a warning") {
  using Ids = std::vector<std::string>;
  const auto cut = [](const char* channel, Bytes modules) {
    DeviceReport cpu = server_with(repeated(channel, 9), labelled("CPU{p}_{l}{s}", ""));
    cpu.platform = {.packages = 2,
                    .memory = modules * 32 * gib / 1000 * 983,
                    .slots = slots_of(cpu),
                    .slots_cut = true};
    return cpu;
  };
  for (const DeviceReport& healthy : {cut("x.", 16), cut("xx", 32)}) {
    CHECK(memory_bus_of(healthy).rate() == 16 * 4800e6 * 8);
    CHECK(ids_found_on(healthy).empty());
  }
  CHECK(ids_found_on(cut("x.", 15)) == Ids{"empty-memory-channels"});
  CHECK(ids_found_on(cut("xx", 31)) == Ids{"uneven-memory-channels"});
  CHECK(!memory_bus_of(cut("xx", 31)).rate());
  CHECK(!memory_bus_of(cut("x.", 0)).rate());
  CHECK(ids_found_on(cut("x.", 0)).empty());
  // Mirroring.
  CHECK(ids_found_on(cut("xx", 16)) == Ids{"missing-memory"});
  DeviceReport persistent = cut("xx", 16);
  for (std::size_t at = 1; at < 18; at += 2) slots_of(persistent)[at].type = "Non-volatile";
  CHECK(ids_found_on(persistent).empty());
  CHECK(!memory_bus_of(persistent).rate());
}

TEST_CASE("a part number gives the speed that a kit was sold for") {
  const std::map<std::string, unsigned> speeds{
      {"F4-3200C16-8GVK", 3200},    {"F5-6000J3038F16G", 6000},
      {"CMK32GX4M2A2666C16", 2666}, {"KF560C40-8", 6000},
      {"HX426C16FB3/8", 2666},      {"BLS8G4D32AESBK", 3200},
      {"BL2K16G36C16U4B", 3600},    {"CP16G56C46U5", 5600},
      {"TEAMGROUP-UD4-3000", 3000}, {"RMUA5200ME78HAF-3200", 3200},
      {"M393A2K40CB2-CVF", 0},      {"99U5702-095.A00G", 0},
      {"123456789012345678", 0},    {"", 0}};
  for (const auto& [part_number, mts] : speeds) {
    CAPTURE(part_number);
    CHECK(mts_in_part_number({.part_number = part_number}) == mts);
  }
}

TEST_CASE("a clock in MHz is doubled where that is certain, and otherwise gives no speed") {
  const auto speed = [](const char* type, unsigned rated, unsigned configured,
                        const char* part = "") {
    return running_mts(std::array{MemorySlot{
        .type = type, .rated_mts = rated, .configured_mts = configured, .part_number = part}});
  };
  CHECK(speed("DDR4", 2400, 1200) == 2400);
  CHECK(speed("DDR3", 1333, 800) == 800);
  CHECK(!speed("DDR3", 800, 800));
  CHECK(!speed("DDR4", 2133, 1333));
  CHECK(!speed("DDR4", 1600, 1600, "F4-3200C16"));
}

TEST_CASE("memory is under its speed only if both it and any model of the CPU allow more") {
  const auto is_found = [](unsigned rated, unsigned configured, const char* part,
                           const char* form) {
    const MemorySlot module{"ChannelA", "", 8 * gib, "DDR4", rated, configured, 64, form, part};
    MemorySlot other = module;
    other.locator = "ChannelB";
    return ids_found_on(client_with({module, other})) ==
           std::vector<std::string>{"memory-under-its-speed"};
  };
  CHECK(is_found(2133, 2133, "F4-3200C16", "DIMM"));
  CHECK(is_found(3200, 2133, "", "SODIMM"));
  CHECK(!is_found(3200, 2666, "", "DIMM"));
  CHECK(!is_found(3200, 2666, "DDR4 3200", "DIMM"));
  CHECK(!is_found(2133, 2133, "F4-3200C16", "SODIMM"));
}

TEST_CASE("one design's models are told apart by name where their channels differ") {
  const auto channels = [](const char* signature, const char* name) {
    return family_of({.name = name, .conditions = {.cpu_signature = signature}}).channels;
  };
  CHECK(channels("GenuineIntel-6-85-4", "Intel(R) Xeon(R) W-2145 CPU @ 3.70GHz") == 4);
  CHECK(channels("GenuineIntel-6-85-7", "Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz") == 6);
  CHECK(channels("GenuineIntel-6-173-1", "Intel(R) Xeon(R) 6972P") == 12);
  CHECK(channels("GenuineIntel-6-173-1", "Intel(R) Xeon(R) 6767P") == 8);
  CHECK(channels("GenuineIntel-6-173-1", "Genuine Intel(R) 0000") == 0);
  CHECK(channels("AuthenticAMD-25-160-2", "AMD EPYC 8534P 64-Core Processor") == 6);
  CHECK(channels("AuthenticAMD-25-160-2", "AMD EPYC 9754 128-Core Processor") == 12);
  CHECK(channels("AuthenticAMD-23-49-0", "AMD Ryzen Threadripper 3970X") == 4);
  CHECK(channels("AuthenticAMD-23-49-0", "AMD Ryzen Threadripper PRO 3975WX") == 8);
  CHECK(channels("0x41-0xd0c-1", "Arm Neoverse N1") == 0);
  CHECK(channels("", "") == 0);
}

}  // namespace
}  // namespace cubeprobe
