// The plugin's own environment variables. They describe a launch, so Config does not have them.

#ifndef PERFSCOPE_PLUGINS_MPI_VARIABLES_HPP
#define PERFSCOPE_PLUGINS_MPI_VARIABLES_HPP

#include <optional>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/record/notes.hpp>
#include <perfscope/detail/text/parse.hpp>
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

}  // namespace perfscope::mpi

#endif
