// Waits in MPI_Finalize for the other ranks, some of which may never come.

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

/// The plugin's own environment variables. They describe a launch, so Config does not have them.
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

/// Finds out whether every rank has the plugin. No message can tell: it could match one of the
/// program's. So each rank publishes a name as it starts, and a rank that waits looks some up.
class RollCall {
 public:
  /// After MPI_Init. MPI's errors must be set to return, here and in `all_come`.
  void announce(int rank, int ranks) noexcept;

  /// Collective. Waits for the ranks that are known to have the plugin, and gives false on every
  /// rank if some do not, or if that stays unknown for `patience` seconds. A longer wait is
  /// explained on stderr, and until it ends `own` is kept in the output `spare`, unless that is
  /// empty.
  [[nodiscard]] bool all_come(double patience, const Profile& own, const std::string& spare,
                              detail::Registry& registry) const noexcept;

 private:
  int rank_ = 0;
  int ranks_ = 1;
  bool is_announced_ = false;
};

}  // namespace perfscope::mpi

#endif
