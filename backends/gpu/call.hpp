// One GPU scope, and the calls of the vendor's runtime that time it.

#ifndef PERFSCOPE_BACKENDS_GPU_CALL_HPP
#define PERFSCOPE_BACKENDS_GPU_CALL_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/kind.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/profile/occupancy.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

class GpuExtension;

using Event = void*;
using Queue = void*;  // A stream.

// The numbers that CUDA and HIP agree on.
using Code = int;
inline constexpr Code success = 0;
inline constexpr Code unloading = 4;
inline constexpr Code not_ready = 600;
inline constexpr Code capture_implicit = 906;
inline constexpr int relaxed_capture_mode = 2;
inline constexpr std::uintptr_t per_thread_stream = 2;

/// An error of the work on the device, such as an illegal address.
inline bool is_fault(Code code) noexcept { return code >= 700 && code < 800; }

inline bool is_created(Queue stream) noexcept {
  return reinterpret_cast<std::uintptr_t>(stream) > per_thread_stream;
}

inline bool is_legacy(Queue stream) noexcept {
  return reinterpret_cast<std::uintptr_t>(stream) < per_thread_stream;
}

/// What owns streams and events. On HIP, and where CUDA's driver cannot be asked, it is a device.
struct Context {
  static constexpr int unknown_device = -1;

  [[nodiscard]] bool is(const Context& other) const noexcept {
    return handle == other.handle && id == other.id &&
           (handle != nullptr || device == other.device);
  }

  void* handle = nullptr;
  std::uint64_t id = 0;  // Never given to another, although a handle may be.
  int device = unknown_device;
};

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
  double bytes_per_second;  // Of the memory, where its clock and bus are not told.
};

struct KernelFacts {
  [[nodiscard]] bool is(const KernelFacts& other) const noexcept {
    return resources.registers_per_thread == other.resources.registers_per_thread &&
           resources.static_shared_bytes == other.resources.static_shared_bytes &&
           resources.carve_out_percent == other.resources.carve_out_percent &&
           local_bytes == other.local_bytes;
  }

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
  virtual Code current_context(Context& context) const noexcept {
    return current_device(context.device);
  }
  [[nodiscard]] virtual Code select_context(const Context& context) const noexcept = 0;
  /// It need not tell the device of a context that has a handle.
  virtual Code context_of(Queue stream, Context& context) const noexcept = 0;
  /// Whether it is known to have been destroyed. Asking creates none.
  [[nodiscard]] virtual bool is_gone(const Context&) const noexcept { return false; }
  virtual Code describe_device(int device, DeviceFacts& facts) const noexcept = 0;
  virtual Code describe_kernel(const void* kernel, KernelFacts& facts) const noexcept = 0;

  virtual Code create_event(Event& event) const noexcept = 0;
  virtual Code destroy_event(Event event) const noexcept = 0;
  virtual Code record(Event event, Queue stream) const noexcept = 0;
  /// Also how events are polled. HIP's query can break another thread's capture, and
  /// reads the event's stream even if that was destroyed.
  virtual Code elapsed(Event start, Event stop, float& milliseconds) const noexcept = 0;

  virtual Code synchronize(Queue stream) const noexcept = 0;
  virtual Code locate(const void* pointer, Memory& memory) const noexcept = 0;

  const char* const name;
  const bool keeps_errors;                // A call that succeeds leaves the last error alone.
  SingleWriter<GpuExtension*> extension;  // The process's, once this module has found it.

 protected:
  ~Runtime() = default;
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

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
  bool is_traced = false;  // A tracer times its work, so its events serve only to wait for it.
  std::uint64_t stopped_at = 0;  // The tick at which its work had been enqueued.
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
