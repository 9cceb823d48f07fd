#ifndef PERFSCOPE_TOOLS_COMMAND_LINE_HPP
#define PERFSCOPE_TOOLS_COMMAND_LINE_HPP

#include <string>
#include <vector>

namespace perfscope::tool {

/// Runs the subcommand that `arguments` name, and returns the exit status.
int run_command_line(std::vector<std::string> arguments);

}  // namespace perfscope::tool

#endif
