#include "lib/report/cpu_family.hpp"

#include <array>

#include <fnmatch.h>

#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

struct FamilyRule {
  // Extended shell patterns: for the signature, "vendor-family-model" or "implementer-part", and
  // for the CPU's name in lower case. Arm's numbers name only the core, so there the machine's
  // maker stands in for the name.
  const char* signature;
  const char* name;
  CpuFamily family;
};

// The first rule that matches applies. The model numbers are those of Linux's intel-family.h,
// amd64_edac.c and cputype.h, in decimal as /proc/cpuinfo gives them.
// clang-format off
constexpr std::array family_rules = std::to_array<FamilyRule>({
    {"GenuineIntel-6-@(45|62|63|79)", "*e7-*", {"Xeon E7"}},  // Its channels lie behind buffers.
    {"GenuineIntel-6-@(45|62|63)", "*e5-[12]4*", {"Xeon E5-2400", 3, 1600}},
    {"GenuineIntel-6-45", "*", {"Sandy Bridge-EP", 4, 1600}},
    {"GenuineIntel-6-62", "*", {"Ivy Bridge-EP", 4, 1866}},
    {"GenuineIntel-6-63", "*", {"Haswell-EP", 4, 2133, 1866}},
    {"GenuineIntel-6-79", "*", {"Broadwell-EP", 4, 2400, 2133}},
    {"GenuineIntel-6-86", "*", {"Broadwell-DE", 2, 2400}},
    {"GenuineIntel-6-85", "*@( w-2| d-2|core)*", {"Skylake or Cascade Lake", 4, 2933}},
    {"GenuineIntel-6-85", "*platinum 92*", {"Cascade Lake-AP"}},  // Linux may count its dies.
    {"GenuineIntel-6-85", "* [5689]3[0-9][0-9]h*", {"Cooper Lake", 6, 3200}},
    {"GenuineIntel-6-85", "*[- ][3-8]2[0-9][0-9]*", {"Cascade Lake", 6, 2933, 2666}},
    {"GenuineIntel-6-85", "*", {"Skylake-SP", 6, 2666}},
    {"GenuineIntel-6-106", "*", {"Ice Lake-SP", 8, 3200}},
    {"GenuineIntel-6-108", "* d-2*", {"Ice Lake-D", 4, 3200}},
    {"GenuineIntel-6-143", "* w[357]-2*", {"Sapphire Rapids", 4, 4800, 4400}},
    {"GenuineIntel-6-143", "*", {"Sapphire Rapids", 8, 4800, 4400}},
    {"GenuineIntel-6-207", "*", {"Emerald Rapids", 8, 5600, 4400}},
    {"GenuineIntel-6-173", "* 69[0-9][0-9]*", {"Granite Rapids-AP", 12, 6400}},
    {"GenuineIntel-6-173", "* 6[57][0-9][0-9]*", {"Granite Rapids-SP", 8, 6400, 5200}},
    {"GenuineIntel-6-175", "* 69[0-9][0-9]*", {"Sierra Forest-AP", 12, 6400}},
    {"GenuineIntel-6-175", "* 67[0-9][0-9]*", {"Sierra Forest-SP", 8, 6400, 5200}},
    {"GenuineIntel-6-221", "*", {"Clearwater Forest", 12, 8000}},
    {"GenuineIntel-6-@(42|58|60|71)", "*", {"Sandy Bridge to Broadwell", 2}},
    {"GenuineIntel-6-@(94|158|165)", "*", {"Skylake to Comet Lake", 2}},
    {"GenuineIntel-6-167", "*", {"Rocket Lake", 2}},
    {"GenuineIntel-6-@(151|183|191)", "*", {"Alder Lake or Raptor Lake", 2}},
    {"AuthenticAMD-23-1", "*epyc 7*", {"Naples", 8, 2666}},
    {"AuthenticAMD-23-@(1|8)", "*threadripper*", {"Zen", 4, 2933}},
    {"AuthenticAMD-23-@(1|8)", "*ryzen*", {"Zen", 2}},
    {"AuthenticAMD-23-49", "*threadripper 3*", {"Castle Peak", 4, 3200, 0, 20e9}},
    {"AuthenticAMD-23-49", "*", {"Rome", 8, 3200, 2933, 20e9}},
    {"AuthenticAMD-23-@(96|113)", "*", {"Zen 2", 2, 3200, 0, 20e9}},
    {"AuthenticAMD-25-@(1|8)", "*", {"Milan", 8, 3200, 2933, 38e9}},
    {"AuthenticAMD-25-@(33|80)", "*", {"Zen 3", 2, 3200, 0, 38e9}},
    {"AuthenticAMD-25-17", "*", {"Genoa", 12, 4800, 4000, 46e9}},
    {"AuthenticAMD-25-24", "*threadripper pro*", {"Storm Peak", 8, 5200, 0, 46e9}},
    {"AuthenticAMD-25-24", "*threadripper*", {"Storm Peak", 4, 5200, 0, 46e9}},
    {"AuthenticAMD-25-97", "*", {"Raphael", 2, 5200, 3600, 46e9}},
    {"AuthenticAMD-25-160", "*epyc 8*", {"Siena", 6, 4800, 4000, 23e9}},
    {"AuthenticAMD-25-160", "*", {"Bergamo", 12, 4800, 4000, 23e9}},
    {"AuthenticAMD-26-@(2|17)", "*epyc 8*", {"Sorano", 6, 6400, 0, 50e9}},
    {"AuthenticAMD-26-@(2|17)", "*", {"Turin", 12, 6400, 4400, 50e9}},
    {"AuthenticAMD-26-8", "*threadripper pro*", {"Shimada Peak", 8, 6400, 0, 50e9}},
    {"AuthenticAMD-26-8", "*threadripper*", {"Shimada Peak", 4, 6400, 0, 50e9}},
    {"AuthenticAMD-26-68", "*", {"Granite Ridge", 2, 5600, 3600, 50e9}},
    {"0x41-0xd0c", "amazon ec2", {"Graviton2", 8, 3200}},
    {"0x41-0xd40", "amazon ec2", {"Graviton3", 8, 4800}},
    {"0x41-0xd4f", "amazon ec2", {"Graviton4", 12, 5600}},
    {"0x41-0xd0c", "?*", {"Ampere Altra", 8, 3200, 2933}},
    {"0xc0-0xac3", "*", {"AmpereOne", 8, 5200, 4400}}});
// clang-format on

bool fits(const char* pattern, const std::string& text) {
  return fnmatch(pattern, text.c_str(), FNM_EXTMATCH) == 0;
}

}  // namespace

std::optional<CpuFamily> family_of(const DeviceReport& cpu) {
  std::vector<std::string> parts = split(cpu.conditions.cpu_signature, '-');
  const bool arm = parts.front().starts_with("0x");
  parts.resize(arm ? 2 : 3);
  const std::string signature = joined(parts, "-");
  const std::string maker = cpu.platform ? cpu.platform->vendor : "";
  const std::string name = lower_case(arm ? maker : cpu.name);
  for (const FamilyRule& rule : family_rules) {
    if (!fits(rule.signature, signature) || !fits(rule.name, name)) continue;
    CpuFamily family = rule.family;
    // Intel's cheaper models run their memory slower whatever its population.
    if (fits("*@(bronze|silver|gold 5|gold 6430|gold 64??n|e5-[24][46][0-4])*", name))
      family.shared_mts = 0;
    return family;
  }
  return std::nullopt;
}

}  // namespace cubeprobe
