// What a vendor's header includes before it puts interface.inc into its namespace.

#ifndef PERFSCOPE_BACKENDS_GPU_INTERFACE_HPP
#define PERFSCOPE_BACKENDS_GPU_INTERFACE_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <perfscope/detail/base/strings.hpp>

#include "call.hpp"

// Files that differ in PERFSCOPE_DISABLE get different types, so that they link together.
#ifdef PERFSCOPE_DISABLE
#include <perfscope/detail/annotate/disabled.hpp>
#define PERFSCOPE_GPU_VARIANT(streams) PERFSCOPE_JOIN(streams, _disabled)
#else
#include <perfscope/detail/annotate/scopes.hpp>

#include "dispatch.hpp"
#define PERFSCOPE_GPU_VARIANT(streams) streams
#endif

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::gpu {

/// Keeps a parameter from being deduced, so that its argument is converted.
template <class T>
struct AsDeclared {
  using Type = T;
};

/// Marks a scope that holds a single call of the runtime and nothing else.
struct SingleCall {
  bool value = false;
};

/// The vendors' attributes of a kernel have the same names.
template <class Attributes>
KernelFacts facts_of(const Attributes& attributes) noexcept {
  KernelFacts facts;
  facts.resources.registers_per_thread = attributes.numRegs;
  facts.resources.static_shared_bytes = attributes.sharedSizeBytes;
  facts.resources.max_dynamic_shared_bytes =
      static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes);
  facts.resources.carve_out_percent = attributes.preferredShmemCarveout;
  facts.resources.max_threads_per_block = attributes.maxThreadsPerBlock;
  facts.local_bytes = attributes.localSizeBytes;
  return facts;
}

template <class Extent>
constexpr std::uint64_t volume(const Extent& extent) noexcept {
  return std::uint64_t{extent.x} * extent.y * extent.z;
}

}  // namespace detail::gpu
PERFSCOPE_END_NAMESPACE

#endif
