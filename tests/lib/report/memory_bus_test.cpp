#include "lib/report/memory_bus.hpp"

#include <random>

#include "lib/analysis/health/findings.hpp"
#include "lib/report/cpu_family.hpp"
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

TEST_CASE("one design's models are told apart by name where their channels differ") {
  const auto channels = [](const char* signature, const char* name) {
    return family_of({.name = name, .conditions = {.cpu_signature = signature}})
        .value_or(CpuFamily{})
        .channels;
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
