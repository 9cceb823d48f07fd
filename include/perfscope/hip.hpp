// perfscope::hip. Under hipcc, <perfscope.hpp> includes it.

#ifndef PERFSCOPE_HIP_HPP
#define PERFSCOPE_HIP_HPP

#include <perfscope/backends/hip/hip.hpp>

#endif
