// All that Kokkos calls, whether through the plugin or in-process.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_HOOKS_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_HOOKS_HPP

#include <cstdint>
#include <perfscope/recorder/attach.hpp>
#include <perfscope/support/macros.hpp>
#include <string_view>

#include "arguments.hpp"
#include "kernels.hpp"
#include "regions.hpp"
#include "sections.hpp"
#include "tool.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace kokkos {

PERFSCOPE_COLD void initialize(std::uint64_t interface_version) noexcept {
  constexpr std::uint64_t kokkos_4_5 = 20240906;
  if (tool() != nullptr) tool()->names_are_mangled.set(interface_version < kokkos_4_5);
}

PERFSCOPE_COLD void provide_fence(void (*fence)(std::uint32_t)) noexcept {
  if (tool() != nullptr) tool()->fence.set(fence);
}

/// The report is written at exit, so that it has the program's own scopes whole.
PERFSCOPE_COLD void finalize() noexcept {
  end_regions_left_open();
  destroy_all_sections();
  if (Registry* const registry = process_registry()) {
    registry->for_each_extension([](Extension& each) { each.wait(); });
  }
}

PERFSCOPE_PER_MODULE inline void allocate(std::string_view space, TextView label, const void* data,
                                          std::uint64_t bytes) noexcept {
  if (recording_thread() == nullptr) return;
  const Node* const place = innermost_node();
  with_tables(
      [&](Tool::Tables& tables) { tables.ledger(space).allocate(label.text, data, bytes, place); });
}

/// Also while recording is off, or what was allocated before would seem never to be freed.
PERFSCOPE_PER_MODULE inline void deallocate(std::string_view space, const void* data,
                                            std::uint64_t bytes) noexcept {
  if (Inspector* const inspector = find_inspector(this_thread())) inspector->release(data, bytes);
  with_tables([&](Tool::Tables& tables) {
    for (SpaceLedger& each : tables.ledgers) {
      if (each.name == space) each.deallocate(data);
    }
  });
}

}  // namespace kokkos

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
