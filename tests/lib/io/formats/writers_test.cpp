// Real processes that write at once, or are killed while they do.
#include <atomic>
#include <random>
#include <thread>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/files.hpp"
#include "lib/io/formats/cache_folder.hpp"
#include "lib/io/formats/saved.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::formats {
namespace {

constexpr std::size_t writers = 16;

// Each writer renews one entry of the cache and then one shared report, again and again.
class Writers : Immovable {
 public:
  Writers() { report_.devices.front().fingerprint = "0123456789abcdef"; }
  ~Writers() { munmap(stored_.data(), stored_.size_bytes()); }

  pid_t start(std::size_t writer, std::uint64_t times) {
    const pid_t child = fork();
    if (child != 0) return child;
    try {
      for (; times > 0; --times) write_once(writer);
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }

  // What a writer was told had been stored is there, or else something newer of its own.
  void check() const {
    const Calibration calibration = cache_.load(report_.devices.front()).calibration;
    for (std::size_t writer = 0; writer < writers; ++writer) {
      if (stored(writer) == 0) continue;
      REQUIRE(calibration.contains(id_of(writer)));
      CHECK(calibration.at(id_of(writer)).fastest.value >= static_cast<double>(stored(writer)));
    }
    CHECK(load_saved(file()).front().reports.front().results.size() == 1);
  }

  [[nodiscard]] std::uint64_t stored(std::size_t writer) const {
    return std::atomic_ref(stored_[writer]);
  }

 private:
  static ResultId id_of(std::size_t writer) {
    return {"cpu", "bandwidth", fmt::format("w{}", writer)};
  }
  [[nodiscard]] std::filesystem::path file() const { return folder_.path() / "report.json"; }

  void write_once(std::size_t writer) {
    report_.results.front().id = id_of(writer);
    figures_of(report_).fastest.value = static_cast<double>(stored(writer) + 1);
    if (!cache_.store(report_, report_.devices.front())) throw std::runtime_error("not stored");
    write_atomically(file(), saved_text({&report_, 1}, {}));
    ++std::atomic_ref(stored_[writer]);
  }

  ScratchFolder folder_;
  CacheFolder cache_{folder_.path(),
                     [](const std::string& warning) { throw std::runtime_error(warning); },
                     std::chrono::minutes(5)};
  Report report_ = report_of(std::array{1.0});
  std::span<std::uint64_t> stored_{
      static_cast<std::uint64_t*>(mmap(nullptr, writers * sizeof(std::uint64_t),
                                       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)),
      writers};
};

int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST_CASE("of 16 processes that write at once, none loses an entry or spoils a file") {
  Writers all;
  std::vector<pid_t> children;
  for (std::size_t writer = 0; writer < writers; ++writer)
    children.push_back(all.start(writer, 10));
  for (const pid_t child : children) CHECK(status_of(child) == 0);
  all.check();
}

TEST_CASE("after each of 200 kills at a random moment, every file opens and no entry is lost") {
  Writers all;
  std::mt19937 chance(GENERATE(1U));
  for (std::size_t round = 0; round < 200; ++round) {
    const std::size_t writer = round % writers;
    const std::uint64_t before = all.stored(writer);
    const pid_t child = all.start(writer, 100'000);
    // So that the kill finds it writing, and past a lock that the last one died with.
    while (all.stored(writer) == before) {
      if (waitpid(child, nullptr, WNOHANG) != 0) FAIL("a writer gave up");
      std::this_thread::yield();
    }
    std::this_thread::sleep_for(std::chrono::microseconds(chance() % 5000));
    kill(child, SIGKILL);
    CHECK(status_of(child) == SIGKILL);
    all.check();
  }
}

}  // namespace
}  // namespace cubeprobe::formats
