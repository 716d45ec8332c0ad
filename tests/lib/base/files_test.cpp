#include "lib/base/files.hpp"

#include <fstream>

#include "lib/base/error.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a file is replaced whole, through a link, with its permissions and no leftovers") {
  const ScratchFolder folder;
  const fs::path file = folder.path() / "report.json";
  folder.write("report.json", "old");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("report.json", folder.path() / "link");
  std::ifstream early_reader(file);

  require_writable(folder.path() / "link");
  write_atomically(folder.path() / "link", "new");

  std::string seen;
  early_reader >> seen;
  CHECK(seen == "old");
  CHECK(read_file(file, kib) == "new");
  CHECK(fs::is_symlink(folder.path() / "link"));
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("a path that can't be written is found without making anything") {
  const ScratchFolder folder;
  CHECK_THROWS_AS(require_writable(folder.path()), Unavailable);
  CHECK_THROWS_WITH(require_writable(folder.path() / "no/report.json"), mentions("no/report.json"));
  require_writable(folder.path() / "report.json");
  CHECK(fs::is_empty(folder.path()));
  fs::create_symlink("loop", folder.path() / "loop");
  CHECK_THROWS_AS(require_writable(folder.path() / "loop"), Unavailable);
}

TEST_CASE("reading stops at the limit, even where the file never ends") {
  CHECK_THROWS_WITH(read_file("/dev/zero", kib), mentions("limit of 1 KiB"));
  CHECK_THROWS_AS(read_file("/", kib), UsageError);
}

}  // namespace
}  // namespace cubeprobe
