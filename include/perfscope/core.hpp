// All of <perfscope.hpp> that needs no vendor's header.

#ifndef PERFSCOPE_CORE_HPP
#define PERFSCOPE_CORE_HPP

#include <perfscope/config.hpp>
#include <perfscope/findings.hpp>
#include <perfscope/profile.hpp>
#include <perfscope/status.hpp>

#ifdef PERFSCOPE_DISABLE
#include <perfscope/disabled.hpp>
#else
#include <perfscope/control.hpp>
#include <perfscope/measure.hpp>
#include <perfscope/scope.hpp>
#ifndef PERFSCOPE_COMPILED
#include <perfscope/implementation.hpp>
#endif
#ifdef PERFSCOPE_WITH_PAPI
#include <perfscope/backends/cpu/papi.hpp>
#endif
#ifdef PERFSCOPE_WITH_NVTX
#include <perfscope/backends/nvtx/nvtx.hpp>
#endif
#ifndef __OPTIMIZE__
// One for each file: with perfscope::compiled, only the user's file knows how it was built.
[[maybe_unused]] static const bool perfscope_is_unoptimised =
    perfscope::detail::count_unoptimised_file();
#endif
#ifdef PERFSCOPE_WITH_VALUES
#include <perfscope/backends/values/inspection.hpp>
#endif
#endif

#endif
