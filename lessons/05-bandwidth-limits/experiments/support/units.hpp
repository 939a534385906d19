// Converts GB/s to the unit that some other tools print.
#pragma once

// A GB is 10^9 bytes, and a GiB is 2^30.
constexpr double in_gibps(double gbps) { return gbps * 1e9 / (1 << 30); }
