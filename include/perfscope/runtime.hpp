// All the cold code. A header-only build includes it in every file; perfscope::compiled, in one.

#ifndef PERFSCOPE_RUNTIME_HPP
#define PERFSCOPE_RUNTIME_HPP

#include <perfscope/analysis/findings.hpp>
#include <perfscope/analysis/gpu/occupancy.hpp>
#include <perfscope/detail/process/api.hpp>
#include <perfscope/detail/process/lifetime.hpp>
#include <perfscope/detail/process/slow_path.hpp>

#endif
