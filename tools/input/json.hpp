// Reads profiles, machines and timelines. It is compiled once, since simdjson's header is large.
#ifndef PERFSCOPE_TOOLS_INPUT_JSON_HPP
#define PERFSCOPE_TOOLS_INPUT_JSON_HPP

#include <perfscope/detail/os/files.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "trace/trace.hpp"

namespace perfscope::tool {

/// Also of a .cali file, and of the trace of PyTorch's profiler.
Profile read_profile(const std::string& path);
Machine read_machine(const std::string& path);
trace::Trace read_trace(const std::vector<std::string>& paths);

/// Writes the timelines at `paths` as one, on the clock of the earliest.
void join_timelines(const std::vector<std::string>& paths, detail::Stream& out);

}  // namespace perfscope::tool

#endif
