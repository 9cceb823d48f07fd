// `gpu` is the interface for the vendor whose simulator is linked.

#ifndef PERFSCOPE_TESTS_GPU_VENDOR_HPP
#define PERFSCOPE_TESTS_GPU_VENDOR_HPP

#include "simulator/api.hpp"

#ifdef SIMULATE_CUDA
#include <perfscope/cuda.hpp>
namespace gpu = perfscope::cuda;
#else
#include <perfscope/hip.hpp>
namespace gpu = perfscope::hip;
#endif

#endif
