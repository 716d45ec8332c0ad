// A stand-in for libnvidia-ml.so.1. Each of these settings names the card that has the fault:
// `narrow`, `hot`, `ecc`, `worn`, `remapping`, `unmappable` and `shared`. `lanes` is for all cards.
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <tuple>

#include "scenario.hpp"

namespace {

using cubeprobe::stand_in::setting;

struct Card {
  int number = 0;
  std::array<std::atomic<std::uint64_t>, 2> errors{};  // Corrected, and not.

  [[nodiscard]] bool has(const char* fault) const { return setting(fault) == number; }
};

Card* card_numbered(int number) {
  static std::array<Card, 16> cards;
  Card& card = cards.at(static_cast<std::size_t>(number));
  card.number = number;
  return &card;
}

template <typename T>
int answer(T* place, std::uint64_t value) {
  *place = static_cast<T>(value);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

int nvmlInit_v2() {
  return 0;
}
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Card** card) {
  *card = card_numbered(std::stoi(std::string(address).substr(5, 2), nullptr, 16) -
                        cubeprobe::stand_in::first_bus);
  return 0;
}
int nvmlDeviceGetCount_v2(unsigned* count) {
  return answer(count, static_cast<unsigned>(setting("devices", 1)));
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card** card) {
  *card = card_numbered(static_cast<int>(index));
  return (*card)->has("gone") ? 15 : 0;
}
int nvmlDeviceGetName(Card* /*card*/, char* name, unsigned size) {
  std::ignore = std::snprintf(name, size, "Stand-in");
  return 0;
}
// nvmlPciInfo_t has 17 words, of which the sixth is the bus.
int nvmlDeviceGetPciInfo_v3(Card* card, std::array<int, 17>* pci) {
  *pci = {0, 0, 0, 0, 0, cubeprobe::stand_in::first_bus + card->number};
  return 0;
}
int nvmlDeviceGetMaxPcieLinkGeneration(Card* /*card*/, unsigned* value) {
  return answer(value, 5);
}
int nvmlDeviceGetMaxPcieLinkWidth(Card* /*card*/, unsigned* value) {
  return answer(value, 16);
}
int nvmlDeviceGetCurrPcieLinkGeneration(Card* /*card*/, unsigned* value) {
  return answer(value, 5);
}
int nvmlDeviceGetCurrPcieLinkWidth(Card* card, unsigned* value) {
  return answer(value, card->has("narrow") ? 4 : static_cast<unsigned>(setting("lanes", 16)));
}
int nvmlDeviceGetClockInfo(Card* card, int /*clock*/, unsigned* value) {
  return answer(value, card->has("hot") ? 700 : 1900);
}
int nvmlDeviceGetMaxClockInfo(Card* /*card*/, int /*clock*/, unsigned* value) {
  return answer(value, 1980);
}
int nvmlDeviceGetTemperature(Card* card, int /*sensor*/, unsigned* value) {
  return answer(value, card->has("hot") ? 92 : 55);
}
// Every card is at its power cap, and shows the slowdown of a change of clock. Neither is a fault.
int nvmlDeviceGetCurrentClocksThrottleReasons(Card* card, std::uint64_t* value) {
  return answer(value, card->has("hot") ? 0x2c : 0xc);
}
int nvmlDeviceGetTotalEccErrors(Card* card, int type, int counter, std::uint64_t* value) {
  if (counter == 1) return answer(value, card->has("worn") ? 3 : 0);  // Over its lifetime.
  // The errors come after the first reading.
  return answer(value, card->has("ecc") ? card->errors.at(static_cast<std::size_t>(type))++ : 0);
}
int nvmlDeviceGetRemappedRows(Card* card, unsigned* /*corrected*/, unsigned* /*uncorrected*/,
                              unsigned* pending, unsigned* failed) {
  *pending = card->has("remapping") ? 1 : 0;
  return answer(failed, card->has("unmappable") ? 1 : 0);
}
// Every card has the caller and a desktop's program. An entry is six words, with the id first.
int nvmlDeviceGetComputeRunningProcesses_v3(Card* card, unsigned* count,
                                            std::array<unsigned, 6>* processes) {
  for (unsigned id = 0; id < 3; ++id) processes[id] = {id};
  return answer(count, card->has("shared") ? 3 : 2);
}
int nvmlDeviceGetGraphicsRunningProcesses_v3(Card* /*card*/, unsigned* count,
                                             std::array<unsigned, 6>* processes) {
  processes[0] = {1};
  return answer(count, 1);
}
}
// NOLINTEND(readability-identifier-naming)
