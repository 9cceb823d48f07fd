// The plugin's own environment variables. They describe a launch, so Config does not have them.

#ifndef PERFSCOPE_PLUGINS_MPI_ROLL_CALL_HPP
#define PERFSCOPE_PLUGINS_MPI_ROLL_CALL_HPP

#include <optional>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>

namespace perfscope::mpi {

struct Variables {
  explicit Variables(detail::Notes& notes) noexcept {
    const auto read = [&notes](auto& value, const char* name, auto parse, const char* accepted) {
      const std::string_view text = detail::environment(name);
      const auto parsed = parse(text);
      value = parsed.value_or(value);
      if (parsed || text.empty()) return;
      detail::run_guarded([&] {
        detail::Settings rejected;
        detail::reject(rejected, name, text, accepted);
        notes.add(name, rejected.problems.front());
      });
    };
    read(merge, "PERFSCOPE_MPI_MERGE", &detail::parse_switch, "0 or 1");
    read(patience, "PERFSCOPE_MPI_PATIENCE", &detail::parse_seconds, "a period such as 30s or 2h");
  }

  bool merge = true;
  double patience = 10;  ///< Seconds.
};

// Waits in MPI_Finalize for the other ranks, some of which may never come.

/// Collective. A wait of over `patience` seconds is explained on stderr, and until it ends `own` is
/// kept in the output `spare`, unless that is empty.
///
/// It never gives up. A rank without the plugin is as silent as one that is still at work, and MPI
/// has no way to withdraw from a collective. Any other message could match one of the program's.
void wait_for_all_ranks(double patience, const Profile& own, const std::string& spare,
                        const detail::Registry& registry) noexcept;

}  // namespace perfscope::mpi

#endif
