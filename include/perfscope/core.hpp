// All of <perfscope.hpp> that needs no vendor's header.

#ifndef PERFSCOPE_CORE_HPP
#define PERFSCOPE_CORE_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <perfscope/detail/base/status.hpp>
#include <perfscope/detail/config/config.hpp>
#include <perfscope/profile/finding.hpp>
#include <perfscope/profile/profile.hpp>

#ifdef PERFSCOPE_DISABLE
#include <perfscope/detail/annotate/disabled.hpp>
#include <perfscope/detail/process/disabled.hpp>
// The findings and the calculator record nothing, so they stay.
#ifndef PERFSCOPE_COMPILED
#include <perfscope/analysis/findings.hpp>
#include <perfscope/analysis/gpu/occupancy.hpp>
#endif
#else
#include <perfscope/detail/annotate/scopes.hpp>
#include <perfscope/detail/process/control.hpp>
#ifndef PERFSCOPE_COMPILED
#include <perfscope/runtime.hpp>
#endif
#ifdef PERFSCOPE_WITH_PAPI
#include <perfscope/backends/cpu/papi/counting.hpp>
#endif
#ifdef PERFSCOPE_WITH_NVTX
#include <perfscope/backends/cuda/nvtx.hpp>
#endif
#ifdef PERFSCOPE_WITH_VALUES
#include <perfscope/backends/gpu/transfer_content/inspection.hpp>
#endif
#endif

#include <perfscope/detail/base/restore_macros.inc>

#endif
