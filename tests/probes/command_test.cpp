#include "lib/base/command_line.hpp"
#include "probes/command/figure.hpp"
#include "probes/command/name.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes::command {
namespace {

TEST_CASE("a command is named after its program or script, whatever starts that") {
  const ScratchFolder folder;
  for (const char* const file : {"solve.py", "data.csv"}) folder.write(file, "");
  const ScopedVariable place("D", folder.path().c_str());
  const auto name = [](const std::string& line) { return name_of_command(split_command(line)); };
  for (const char* const line :
       {"python3 $D/solve.py", "python3.12 -u -W ignore $D/solve.py $D/data.csv",
        "sh -e $D/solve.py", "env -u A B=1 timeout 10 nice -n 5 /bin/sh $D/solve.py --key SECRET",
        "python -m pytest -q $D/solve.py", "perf stat sh $D/solve.py",
        "conda run -n test sh $D/solve.py"}) {
    CHECK(name(line) == "solve.py");
  }
  CHECK(name("./build/jacobi --size 4096") == "jacobi");
  CHECK(name("python3 -m pkg.solve $D/data.csv") == "pkg.solve");
  CHECK(name("make") == "make");
  for (const auto& [one, other] :
       {std::pair("make -f $D/data.csv a", "make -f $D/data.csv b"),
        std::pair("sh -c './a | b'", "sh -c './a | c'"),
        std::pair("python3 -c 'a()' $D/data.csv", "python3 -c 'b()' $D/data.csv"),
        std::pair("python3 -m timeit a", "python3 -m timeit b"),
        std::pair("srun -p test env", "srun -p test sh"),
        std::pair("cargo run --bin a", "cargo run --bin b")}) {
    CHECK(name(one) != name(other));
  }
  CHECK_THAT(name("sh -c './a --key SECRET'"), !mentions("SECRET"));
}

TEST_CASE("a figure is the last match's first group") {
  const FigurePattern rate("([0-9.,e+]+) tokens/s", FigurePattern::Kind::rate);
  CHECK(rate.find_in("pp 900 tokens/s\r\ntg 1 tokens/s, 41.5 tokens/s\r\ndone\r\n") == 41.5);
  CHECK(rate.find_in("warm 5 tokens/s\n" + std::string(8 * kib, '=') + "\r9 tokens/s\n") == 9);
  CHECK(rate.find_in("1e+3 tokens/s") == 1000);
  CHECK_FALSE(rate.find_in("nothing"));
  CHECK(rate.find_in("2 tokens/s\n" + std::string(mib, '1')) == 2);
  CHECK_THROWS_WITH(rate.find_in("1,200 tokens/s"), mentions("comma"));
  CHECK_THROWS_WITH(rate.find_in("0 tokens/s"), mentions("more than zero"));
  const FigurePattern time("took (.*)", FigurePattern::Kind::time);
  CHECK(present(time.find_in("took 12.5 ms")) == Approx(0.0125));
  CHECK(time.find_in("took 3") == 3);
  CHECK_THROWS_WITH(FigurePattern("(", FigurePattern::Kind::time), mentions("not a regular"));
}

}  // namespace
}  // namespace cubeprobe::probes::command
