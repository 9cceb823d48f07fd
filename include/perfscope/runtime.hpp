// The runtime. A header-only build compiles it in every file, and perfscope::compiled in one.

#ifndef PERFSCOPE_RUNTIME_HPP
#define PERFSCOPE_RUNTIME_HPP

#include <perfscope/analysis/findings.hpp>
#include <perfscope/analysis/gpu/occupancy.hpp>
#include <perfscope/detail/process/entry_points.hpp>
#include <perfscope/detail/process/lifetime.hpp>
#if defined(_OPENMP) || defined(PERFSCOPE_COMPILED)
#include <perfscope/backends/cpu/tasks/parents.hpp>
#endif

#endif
