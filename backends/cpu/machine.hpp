#ifndef PERFSCOPE_BACKENDS_CPU_MACHINE_HPP
#define PERFSCOPE_BACKENDS_CPU_MACHINE_HPP

#include <unistd.h>

#include <perfscope/support/macros.hpp>
#include <perfscope/support/system.hpp>
#include <perfscope/support/text.hpp>
#include <perfscope/support/words.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

PERFSCOPE_COLD std::string host_name() {
  char name[256]{};
  gethostname(name, sizeof name - 1);
  return name;
}

PERFSCOPE_COLD std::string cpu_name() {
  const FileStart cpuinfo("/proc/cpuinfo");
  Text arm_ids;  // AArch64 gives numbers in place of a name.
  for (std::string_view rest = cpuinfo.text(); !rest.empty();) {
    std::string_view line = take_item(rest, '\n');
    if (line.empty()) break;
    const std::string_view key = take_item(line, ':');
    if (key == "model name") return concatenate(trim(line));
    if (key == "CPU implementer" || key == "CPU part") arm_ids << key << line << ' ';
  }
  return concatenate(trim(arm_ids.view()));
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
