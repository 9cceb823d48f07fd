// The annotations of <perfscope/hip.hpp>, without the runtime. Under hipcc,
// <perfscope/scope.hpp> has them too.

#ifndef PERFSCOPE_HIP_SCOPE_HPP
#define PERFSCOPE_HIP_SCOPE_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <perfscope/backends/hip/hip.hpp>

#include <perfscope/detail/base/restore_macros.inc>

#endif
