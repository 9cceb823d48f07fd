// Including this in any file of a program profiles its Kokkos calls, with no plugin.

#ifndef PERFSCOPE_KOKKOS_HPP
#define PERFSCOPE_KOKKOS_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <Kokkos_Core.hpp>
#include <perfscope.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <perfscope/cuda.hpp>
#endif
#ifdef KOKKOS_ENABLE_HIP
#include <perfscope/hip.hpp>
#endif

#ifdef PERFSCOPE_DISABLE

namespace perfscope::kokkos {
inline namespace disabled {
class [[maybe_unused]] TimeWithEvents {
 public:
  template <class Space>
  explicit TimeWithEvents(const Space&) noexcept {}
};
}  // namespace disabled
}  // namespace perfscope::kokkos

#else

#include <perfscope/backends/kokkos/in_process.hpp>
#ifndef PERFSCOPE_COMPILED
#include <perfscope/backends/gpu/events/scopes.hpp>
#endif

#endif

#include <perfscope/detail/base/restore_macros.inc>

#endif
