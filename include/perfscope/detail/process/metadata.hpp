// What every profile says about its run. Arguments and the environment can hold secrets, and stay
// out.

#ifndef PERFSCOPE_DETAIL_PROCESS_METADATA_HPP
#define PERFSCOPE_DETAIL_PROCESS_METADATA_HPP

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <perfscope/backends/cpu/machine.hpp>
#include <perfscope/detail/config/launcher.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline const char* program_name() noexcept {
#ifdef __linux__
  return program_invocation_short_name;
#else
  return getprogname();
#endif
}

inline void add_count(std::vector<Metadatum>& metadata, const char* key, std::uint64_t count) {
  metadatum(metadata, key).set(count);
}

inline void describe_run(const Registry& registry, std::vector<Metadatum>& metadata) {
  add_default(metadata, "program", program_name());
  add_default(metadata, "build_id", Text().hex(registry.origin.build_id).view());
  add_default(metadata, "start_time", registry.origin.time);
  add_default(metadata, "host", host_name());
  add_default(metadata, "cpu", cpu_name());
#ifdef __clang__
  add_default(metadata, "compiler", __VERSION__);
#else
  add_default(metadata, "compiler", "GCC " __VERSION__);
#endif
  add_default(metadata, "perfscope_version", PERFSCOPE_VERSION);
  add_count(metadata, "pid", static_cast<std::uint64_t>(getpid()));
  add_count(metadata, "threads", registry.threads_seen.load());
  const Rank rank = registry.origin.rank();
  add_count(metadata, "rank", rank.number);
  if (rank.count) add_count(metadata, "ranks", *rank.count);
  add_default(metadata, "job_id", launcher_job_id());
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
