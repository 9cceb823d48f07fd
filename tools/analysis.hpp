// The library's analyses, which the command uses without their namespace.

#ifndef PERFSCOPE_TOOLS_ANALYSIS_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_HPP

#include <perfscope/analysis/diff.hpp>
#include <perfscope/analysis/hot_spots.hpp>
#include <perfscope/analysis/machine.hpp>
#include <perfscope/analysis/messages.hpp>
#include <perfscope/analysis/processes.hpp>
#include <perfscope/analysis/roofline.hpp>
#include <perfscope/analysis/runs.hpp>
#include <perfscope/analysis/scaling.hpp>
#include <perfscope/analysis/together.hpp>
#include <perfscope/analysis/tree.hpp>

namespace perfscope::tool {

using namespace analysis;

}  // namespace perfscope::tool

#endif
