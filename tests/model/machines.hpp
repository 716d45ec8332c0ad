// The modelled machines. Their figures are typical of each design, and are not measurements.
#pragma once

#include "model/hardware.hpp"

namespace cubeprobe::probes {

// Two EPYC 9654: 192 cores in 24 clusters, with SMT. `nodes` is 2 or 8.
TrueHardware epyc_server(unsigned nodes);
// Two Xeons of 56 cores. Each has four NUMA nodes, which all report its one L3.
TrueHardware xeon_with_sub_numa_clusters();
// 8 vCPUs on 4 cores, which report their host's 260 MiB L3 and get 32 MiB of it.
TrueHardware guest_that_reports_its_hosts_l3();
// 8 vCPUs on 4 cores, which report an L3 of 16 MiB and get 160 MiB.
TrueHardware guest_that_hides_its_l3();
// A quota of two CPUs on the EPYC server.
TrueHardware pod_on_epyc();
// Two Zen 3 vCPUs, in one cluster or in two. Its truth changes, so it is not in the list below.
TrueHardware guest_that_is_moved();

// All the machines above, and two servers that follow measured curves if the checkout has them.
std::vector<TrueHardware> modelled_machines();

}  // namespace cubeprobe::probes
