// All the cold code. A header-only build includes it in every file; perfscope::compiled, in one.
#ifndef PERFSCOPE_IMPLEMENTATION_HPP
#define PERFSCOPE_IMPLEMENTATION_HPP

#include <perfscope/analysis/findings_list.hpp>
#include <perfscope/analysis/occupancy.hpp>
#include <perfscope/recorder/slow_path.hpp>
#include <perfscope/session/control.hpp>
#include <perfscope/session/lifetime.hpp>
#include <perfscope/session/measure.hpp>

#endif
