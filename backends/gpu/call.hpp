// One GPU scope, and the calls of the vendor's runtime that time it.

#ifndef PERFSCOPE_BACKENDS_GPU_CALL_HPP
#define PERFSCOPE_BACKENDS_GPU_CALL_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/kind.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/profile/occupancy.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

// What a GPU backend provides: its runtime's calls, without the vendor's types.

class GpuExtension;

using Event = void*;
using Queue = void*;  // A stream.

// The numbers that CUDA and HIP agree on.
using Code = int;
inline constexpr Code success = 0;
inline constexpr Code unloading = 4;
inline constexpr Code needs_newer_driver = 36;  // Only CUDA has it.
inline constexpr Code not_ready = 600;
inline constexpr Code capture_implicit = 906;
inline constexpr int relaxed_capture_mode = 2;
inline constexpr std::uintptr_t per_thread_stream = 2;

inline bool is_created(Queue stream) noexcept {
  return reinterpret_cast<std::uintptr_t>(stream) > per_thread_stream;
}

enum class Memory : std::uint8_t { pageable, pinned, device };

struct DeviceFacts {
  char name[256];
  char architecture[256];
  char uuid[16];
  int units;
  int wave_size;
  int clock_khz;
  int memory_clock_khz;
  int memory_bus_bits;
};

struct KernelFacts {
  KernelResources resources;  // Without what a launch chooses.
  std::size_t local_bytes = 0;
};

/// Each module has its own, since a runtime that is linked statically keeps its own last error.
class Runtime {
 public:
  constexpr explicit Runtime(const char* vendor, bool keeps = false) noexcept
      : name(vendor), keeps_errors(keeps) {}
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  [[nodiscard]] virtual const char* error_name(Code error) const noexcept = 0;
  [[nodiscard]] virtual Code peek_at_error() const noexcept = 0;
  [[nodiscard]] virtual Code take_error() const noexcept = 0;

  virtual Code exchange_capture_mode(int& mode) const noexcept = 0;
  virtual Code is_capturing(Queue stream, bool& capturing) const noexcept = 0;

  virtual Code current_device(int& device) const noexcept = 0;
  [[nodiscard]] virtual Code select_device(int device) const noexcept = 0;
  /// Of a stream that the program created.
  virtual Code device_of(Queue stream, int& device) const noexcept = 0;
  /// Of such a stream, and never given to another. It stays 0 where the runtime has none.
  virtual Code id_of(Queue, std::uint64_t&) const noexcept { return success; }
  virtual Code describe_device(int device, DeviceFacts& facts) const noexcept = 0;
  virtual Code describe_kernel(const void* kernel, KernelFacts& facts) const noexcept = 0;

  virtual Code create_event(Event& event) const noexcept = 0;
  virtual Code destroy_event(Event event) const noexcept = 0;
  virtual Code record(Event event, Queue stream) const noexcept = 0;
  /// Also how events are polled. HIP's query can break another thread's capture, and
  /// reads the event's stream even if that was destroyed.
  virtual Code elapsed(Event start, Event stop, float& milliseconds) const noexcept = 0;

  virtual Code pin(void* memory, std::size_t bytes) const noexcept = 0;
  virtual Code unpin(void* memory) const noexcept = 0;
  virtual Code locate(const void* pointer, Memory& memory) const noexcept = 0;

  const char* const name;
  const bool keeps_errors;                // A call that succeeds leaves the last error alone.
  SingleWriter<GpuExtension*> extension;  // The process's, once this module has found it.

 protected:
  ~Runtime() = default;
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

// One GPU scope, as the vendors' interfaces and the Kokkos hooks open it.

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
  /// The scope holds one call of the runtime and none of the program's code, so nothing in it can
  /// reset the device or begin a capture.
  bool single_call = false;
  bool accepted = false;                ///< The one call inside such a scope returned no error.
  std::optional<Memory> host_memory{};  // NOLINT(readability-redundant-member-init)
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
