// --kokkos-tools-args and --kokkos-tools-help.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_ARGUMENTS_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_ARGUMENTS_HPP

#include <unistd.h>

#include <perfscope/config/options.hpp>
#include <perfscope/recorder/configuration.hpp>
#include <perfscope/recorder/process.hpp>
#include <perfscope/support/macros.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace kokkos {

/// "--max-depth" and "fence" name PERFSCOPE_MAX_DEPTH and PERFSCOPE_KOKKOS_FENCE.
PERFSCOPE_COLD const Option* find_option(std::string_view key) {
  while (!key.empty() && key.front() == '-') key.remove_prefix(1);
  std::string wanted;
  for (const char c : key) wanted += c == '-' ? '_' : to_upper(c);
  for (const Option& option : options) {
    for (const char* prefix : {"", "PERFSCOPE_", "PERFSCOPE_KOKKOS_"}) {
      if (prefix + wanted == option.variable) return &option;
    }
  }
  return nullptr;
}

/// The first is the program's name, unless they came from KOKKOS_TOOLS_ARGS.
PERFSCOPE_COLD void parse_arguments(int count, char** arguments) noexcept {
  Registry* const registry = process_registry();
  if (registry == nullptr) return;
  shielded([&] {
    Text lines;
    for (int i = 0; i < count; ++i) {
      std::string_view value = arguments[i];
      const bool has_value = value.find('=') != std::string_view::npos;
      const Option* const option = find_option(take_item(value, '='));
      if (option != nullptr && has_value) {
        lines << option->variable << '=' << value << '\n';
      } else if (std::string_view(arguments[i]) != program_invocation_name &&
                 (i > 0 || has_value)) {
        registry->notes.add(
            arguments[i], concatenate("The tool argument ", quoted(arguments[i]),
                                      " is ignored. --kokkos-tools-help lists those that exist."));
      }
    }
    const std::string all = lines.take();
    if (!all.empty()) apply_config(*registry, nullptr, &all);
  });
}

PERFSCOPE_COLD void print_help() noexcept {
  write_all(STDOUT_FILENO,
            R"(perfscope profiles kernels, regions, copies and memory, and reports at exit.

  --kokkos-tools-args="output=run.json,stderr fence=0"

  output=LIST     stderr, stdout, none, or paths ending in .txt, .json, .cali or .trace.json
  fence=0         do not fence around device kernels; their time is then launch time
  exclude=LIST    name patterns not to record, with * and ?
  max_depth=N     the deepest level to record
  counters=LIST   PAPI events to count
  values=1        inspect the content of deep copies for waste
  enable=0        record nothing

Each overrides its variable: PERFSCOPE_OUTPUT, PERFSCOPE_KOKKOS_FENCE and so on.
)");
}

}  // namespace kokkos

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
