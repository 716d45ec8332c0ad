// Measures a core's clock without performance counters, which guests and most users can't read.
#pragma once

namespace cubeprobe {

// The calling core's clock in Hz, from about 15 µs of dependent additions, which take one cycle
// each on every x86-64 and AArch64 core. A core needs far longer than that to change its clock, so
// straight after a loop this gives the clock at which the loop ran.
double measure_clock();

}  // namespace cubeprobe
