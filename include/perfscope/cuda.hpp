// perfscope::cuda. Under nvcc, <perfscope.hpp> includes it.

#ifndef PERFSCOPE_CUDA_HPP
#define PERFSCOPE_CUDA_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <perfscope/backends/cuda/cuda.hpp>
#include <perfscope/core.hpp>
#if !defined(PERFSCOPE_DISABLE) && !defined(PERFSCOPE_COMPILED)
#include <perfscope/backends/gpu/events/scopes.hpp>
#endif

#include <perfscope/detail/base/restore_macros.inc>

#endif
