// Reads the trace that PyTorch's profiler exports.

#ifndef PERFSCOPE_TOOLS_INPUT_PYTORCH_HPP
#define PERFSCOPE_TOOLS_INPUT_PYTORCH_HPP

#include <simdjson.h>

#include <perfscope/profile/profile.hpp>
#include <string>

namespace perfscope::tool {

/// `trace` has "traceEvents".
Profile read_pytorch_trace(simdjson::dom::object trace, const std::string& path);

}  // namespace perfscope::tool

#endif
