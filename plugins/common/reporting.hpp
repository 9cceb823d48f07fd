// What all plugins share in their reports: the full presenter, and names for code.

#ifndef PERFSCOPE_PLUGINS_COMMON_REPORTING_HPP
#define PERFSCOPE_PLUGINS_COMMON_REPORTING_HPP

#include <string>

namespace perfscope::plugin {

/// From now on, the process's profiles have the full report.
void report_in_full() noexcept;

/// The function at `address` and its line, as in "solve (main.cpp:12)". Without debug information
/// an offset stands for the line, so the name is the same in every run. It takes the loader's lock.
std::string name_of_code(const void* address, bool trusts_lines = true);

}  // namespace perfscope::plugin

#endif
