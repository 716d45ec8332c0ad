#include "lib/analysis/fleet/hosts.hpp"

#include <algorithm>

#include "lib/base/command_line.hpp"
#include "lib/cluster/launchers.hpp"
#include "support/catch.hpp"

namespace cubeprobe::fleet {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("a list of hosts reads the same however it was typed or saved") {
  for (const char* text :
       {"n08\nn09\nn10\nlogin\n", "\ufeffn08\r\nn09\r\n\r\nn10 \r\nlogin", "n08\rn09\rn10\rlogin",
        "n[08-10],login", "# rack 1\n n[08,09-10]\tlogin # the head\n", "n08, n09, n10, login,",
        "NODELIST\nn[08-09]\nn10:4\nme@login", "n08 slots=4\nn09 slots=4 max_slots=8\nn10\nlogin\n",
        "n08 4 n09 4\nn10:4 ifhn=n10-ib\nlogin slots=1 port=2222"}) {
    CHECK(parse_hosts(text).names == Names{"n08", "n09", "n10", "login"});
  }
  CHECK(parse_hosts("r[1-2]n[9-10].x").names == Names{"r1n9.x", "r1n10.x", "r2n9.x", "r2n10.x"});
}

TEST_CASE("what is no host is refused with its line, and so is a range past the limit") {
  for (const char* word :
       {"n[1-", "n[3-1]", "n[]", "n]", "a;b", "\"a\"", "-x", "n[1-2-3]", "NodeName=a", "4 n1"}) {
    CHECK_THROWS_WITH(parse_hosts(std::string("good\n") + word), mentions("line 2"));
  }
  CHECK_THROWS_WITH(parse_hosts("n[0-18446744073709551615]"), mentions("limit"));
  CHECK_THROWS_WITH(parse_hosts("a[1-999]b[1-999]"), mentions("limit"));
}

TEST_CASE("only a word that is surely a host is surely absent") {
  using Absent = std::vector<std::pair<std::string, Silence>>;
  HostIndex heard;
  for (const char* host : {"node1", "node2", "gpu1"}) heard.add(host);
  const auto absent = [&](const char* text) { return absent_hosts(parse_hosts(text), heard); };
  using enum Silence;
  CHECK(absent("node1,node2,node3\nnode3") == Absent{{"node3", certain}});
  CHECK(absent("node1 gpu2\nbig1") == Absent{{"gpu2", certain}, {"big1", certain}});
  CHECK(absent("node[1-2],big[1]") == Absent{{"big1", certain}});
  CHECK(absent("Server\nnode1\nnode2") == Absent{{"Server", doubtful_name}});
  CHECK(absent("host\nnode1\nnode2\nlogin") == Absent{{"host", doubtful_name}, {"login", certain}});
  CHECK(absent("node1\nnode2\nTotal 2") == Absent{{"Total", doubtful_name}});
  CHECK(absent("node\nnode1\nnode2") == Absent{{"node", doubtful_name}});
  CHECK_THROWS_WITH(parse_hosts("node1\n4.0"), mentions("line 2"));
  CHECK(absent("10.0.0.1 node1") == Absent{{"10.0.0.1", doubtful_name}});
  CHECK(absent("host,rack\nnode1,b4\nnode2,b4") ==
        Absent{{"host", doubtful_name}, {"rack", doubtful_name}, {"b4", doubtful_name}});
  CHECK(absent("node1.a.org\nnode1.b.org\nnode2.a.org") ==
        Absent{{"node1.a.org", shared_name}, {"node1.b.org", shared_name}});
}

TEST_CASE("a host is found with or without its domain, but not under another") {
  HostIndex index;
  for (const char* host : {"A1", "b1.east.example", "10.0.0.1"}) index.add(host);
  for (const char* host : {"a1", "a1.east.example", "B1", "10.0.0.1"}) CHECK(index.has(host));
  for (const char* host : {"a", "a10", "b1.west.example", "10", "10.0.0.2"})
    CHECK(!index.has(host));
}

TEST_CASE("a launcher's command is split as a shell would, and nothing in it is run") {
  const Names words{"clush", "-w", "n[1-8]", "-o", "-l it's"};
  CHECK(split_command(R"(clush -w n[1-8] -o "-l it's")") == words);
  CHECK(split_command(joined_command(words)) == words);
  for (const char* text : {"a $(b)", "a | b", "a; b", "a 'b", " "})
    CHECK_THROWS(split_command(text));
}

TEST_CASE("a path that a remote shell would misread goes only to launchers that use none") {
  const Names task{"/my tools/cubeprobe", "fleet"};
  CHECK(std::ranges::count(cluster::launch_command({cluster::LauncherKind::slurm}, task),
                           task.front()) == 1);
  CHECK_THROWS_WITH(cluster::launch_command({cluster::LauncherKind::other, {"ssh", "a"}}, task),
                    mentions("--program"));
}

TEST_CASE("the user's own mapping takes the place of the one for mpirun") {
  const Names words =
      cluster::launch_command({cluster::LauncherKind::mpi, {}, {"--map-by", "node"}}, {"task"});
  CHECK(std::ranges::count(words, "--map-by") == 1);
  CHECK(std::ranges::count(words, "--bind-to") == 1);
}

}  // namespace
}  // namespace cubeprobe::fleet
