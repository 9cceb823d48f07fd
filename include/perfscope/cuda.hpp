// perfscope::cuda. Under nvcc, <perfscope.hpp> includes it.

#ifndef PERFSCOPE_CUDA_HPP
#define PERFSCOPE_CUDA_HPP

#include <perfscope/backends/cuda/cuda.hpp>
#include <perfscope/core.hpp>
#if !defined(PERFSCOPE_DISABLE) && !defined(PERFSCOPE_COMPILED)
#include <perfscope/backends/gpu/events/scopes.hpp>
#endif

#endif
