// perfscope::hip. Under hipcc, <perfscope.hpp> includes it.

#ifndef PERFSCOPE_HIP_HPP
#define PERFSCOPE_HIP_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <perfscope/backends/hip/hip.hpp>
#include <perfscope/core.hpp>
#if !defined(PERFSCOPE_DISABLE) && !defined(PERFSCOPE_COMPILED)
#include <perfscope/backends/gpu/events/scopes.hpp>
#endif

#include <perfscope/detail/base/restore_macros.inc>

#endif
