// One GPU scope, as the vendors' interfaces and the Kokkos hooks open it.

#ifndef PERFSCOPE_BACKENDS_GPU_CALL_HPP
#define PERFSCOPE_BACKENDS_GPU_CALL_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/kind.hpp>
#include <string_view>

#include "runtime.hpp"

PERFSCOPE_BEGIN_NAMESPACE
struct GpuCalls;
PERFSCOPE_END_NAMESPACE

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

struct Node;

namespace gpu {

struct Configuration;
struct DeviceStats;
struct EventPair;

/// The count that a call with no device time goes into.
using Cause = std::uint64_t GpuCalls::*;

struct Geometry {
  const void* kernel = nullptr;  // Null if the geometry is not known.
  std::uint64_t blocks = 0;
  std::uint64_t threads = 0;
  std::size_t shared_bytes = 0;
};

struct CopyPath {
  std::optional<Direction> direction;
  std::optional<Memory> host_memory;
};

struct Call {
  Runtime* runtime = nullptr;
  Queue stream = nullptr;
  /// No code of the program's runs inside, so nothing can reset the device or begin a capture.
  bool single_call = false;
  bool accepted = false;  ///< The one call inside a sealed scope returned no error.
  std::optional<Memory> host_memory{};
  std::uint64_t bytes = 0;
  // Set once the runtime has accepted a copy that is all that the scope holds.
  const void* copied_to = nullptr;
  const void* copied_from = nullptr;

  // Set by `begin`.
  Node* node = nullptr;  // Null when this call is not recorded.
  DeviceStats* stats = nullptr;
  EventPair* pair = nullptr;  // Null when it is not timed on the device.
  Configuration* configuration = nullptr;
  std::uint32_t stride = 1;      // How many calls it stands for.
  Code earlier_error = success;  // One that the program had left unread.
  Cause untimed_because = nullptr;
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
