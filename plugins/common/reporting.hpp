// Gives profiles the full report, and code its names.

#ifndef PERFSCOPE_PLUGINS_COMMON_REPORTING_HPP
#define PERFSCOPE_PLUGINS_COMMON_REPORTING_HPP

#include <perfscope/profile/topics/stacks.hpp>
#include <string>
#include <utility>

#include "main_thread.hpp"

namespace perfscope::plugin {

/// The module that holds `address`, and the offset in it. It takes the loader's lock.
std::pair<Function, std::uint64_t> locate(const void* address);

/// The function at `address` and its line, as in "solve (main.cpp:12)". Without debug information
/// an offset stands for the line, so the name is the same in every run.
std::string name_of_code(const void* address, bool trusts_lines = true);

}  // namespace perfscope::plugin

#endif
