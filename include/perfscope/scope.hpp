// The annotations of <perfscope.hpp>, and nothing else. It is quick to compile and needs no link
// flag. Its scopes are recorded if any module of the process has the runtime, and else do nothing.

#ifndef PERFSCOPE_SCOPE_HPP
#define PERFSCOPE_SCOPE_HPP

#include <perfscope/detail/base/hide_macros.inc>

#ifdef PERFSCOPE_DISABLE
#include <perfscope/detail/annotate/disabled.hpp>
#else
#include <perfscope/detail/annotate/scopes.hpp>
#endif

#if defined(__CUDACC__)
#include <perfscope/backends/cuda/cuda.hpp>
#elif defined(__HIPCC__)
#include <perfscope/backends/hip/hip.hpp>
#endif

#include <perfscope/detail/base/restore_macros.inc>

#endif
