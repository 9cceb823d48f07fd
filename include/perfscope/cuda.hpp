// perfscope::cuda. Under nvcc, <perfscope.hpp> includes it.

#ifndef PERFSCOPE_CUDA_HPP
#define PERFSCOPE_CUDA_HPP

#include <perfscope/backends/cuda/cuda.hpp>

#endif
