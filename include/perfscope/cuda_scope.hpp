// The annotations of <perfscope/cuda.hpp>, without the runtime. Under nvcc,
// <perfscope/scope.hpp> has them too.

#ifndef PERFSCOPE_CUDA_SCOPE_HPP
#define PERFSCOPE_CUDA_SCOPE_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <perfscope/backends/cuda/cuda.hpp>

#include <perfscope/detail/base/restore_macros.inc>

#endif
