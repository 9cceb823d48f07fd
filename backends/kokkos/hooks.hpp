// All that Kokkos calls, whether through the plugin or in-process.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_HOOKS_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_HOOKS_HPP

#include <unistd.h>

#include <cstdint>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/annotate/scopes.hpp>
#include <perfscope/detail/config/variables.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <string>
#include <string_view>

#include "kernels.hpp"
#include "regions.hpp"
#include "sections.hpp"
#include "tool.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace kokkos {

/// "--max-depth" and "fence" name PERFSCOPE_MAX_DEPTH and PERFSCOPE_KOKKOS_FENCE.
inline const Option* find_option(std::string_view key) {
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
inline void parse_arguments(int count, char** arguments) noexcept {
  Registry* const registry = process_registry();
  if (registry == nullptr) return;
  run_guarded([&] {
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

inline void print_help() noexcept {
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

inline void initialize(std::uint64_t interface_version) noexcept {
  constexpr std::uint64_t kokkos_4_5 = 20240906;
  if (tool() != nullptr) tool()->names_are_mangled.store(interface_version < kokkos_4_5);
}

inline void provide_fence(void (*fence)(std::uint32_t)) noexcept {
  if (tool() != nullptr) tool()->fence.store(fence);
}

/// The report is written at exit, so that it has the program's own scopes whole.
inline void finalize() noexcept {
  end_regions_left_open();
  destroy_all_sections();
  if (Registry* const registry = process_registry()) {
    for (Extension& each : registry->all_extensions()) each.wait();
  }
}

inline void allocate(std::string_view space, TextView label, const void* data,
                     std::uint64_t bytes) noexcept {
  if (recording_thread() == nullptr) return;
  const Node* const place = innermost_node();
  with_tables(
      [&](Tool::Tables& tables) { tables.ledger(space).allocate(label.text, data, bytes, place); });
}

/// Also while recording is off, or what was allocated before would seem never to be freed.
inline void deallocate(std::string_view space, const void* data, std::uint64_t bytes) noexcept {
  if (Inspector* const inspector = find_inspector(this_thread())) inspector->release(data, bytes);
  with_tables([&](Tool::Tables& tables) {
    for (SpaceLedger& each : tables.ledgers) {
      if (each.name == space) each.deallocate(data);
    }
  });
}

}  // namespace kokkos

}  // namespace detail
PERFSCOPE_END_COLD

#endif
