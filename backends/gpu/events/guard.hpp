// Calls the vendor's runtime without disturbing the program, and notices when it resets a device.

#ifndef PERFSCOPE_BACKENDS_GPU_EVENTS_GUARD_HPP
#define PERFSCOPE_BACKENDS_GPU_EVENTS_GUARD_HPP

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/os/guards.hpp>

#include "../call.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

/// What the process has learnt of a vendor's runtime.
struct Health {
  SingleWriter<bool> closed;           // It may not be called again.
  SingleWriter<bool> lacks_device_of;  // The driver is too old for it.
  SingleWriter<Code> last_failure;
  SingleWriter<const char*> last_failure_name;
};

/// Calls the runtime without leaving a trace on the calling thread.
///
/// A last error cannot be set, and a call of ours could replace it; before HIP 7 even one that
/// succeeds does. So while the program has an error pending, no call is made, unless
/// `allow_pending_error` allows it.
class RuntimeGuard {
 public:
  RuntimeGuard(const Runtime& runtime, Health& health) noexcept
      : runtime_(runtime), health_(health) {
    obstacle_ = pending_ = call(&Runtime::peek_at_error);
    failed_ = false;  // That error is the program's.
  }
  /// For when the thread's last error is known.
  RuntimeGuard(const Runtime& runtime, Health& health, Code pending) noexcept
      : runtime_(runtime), health_(health), pending_(pending), obstacle_(pending) {}
  RuntimeGuard(const RuntimeGuard&) = delete;
  RuntimeGuard& operator=(const RuntimeGuard&) = delete;

  ~RuntimeGuard() {
    if (relaxed_) call(&Runtime::exchange_capture_mode, mode_);
    if (failed_ && pending_ == success && !health_.closed.load() &&
        runtime_.take_error() == unloading)
      health_.closed.store(true);
  }

  explicit operator bool() const noexcept { return obstacle_ == success; }

  /// The program's unread error.
  [[nodiscard]] Code pending() const noexcept { return pending_; }

  /// Allows calls while that error is pending, if the runtime keeps it through calls that succeed.
  /// Any call that might fail must then go through `on_helper_thread`.
  void allow_pending_error() noexcept {
    if (runtime_.keeps_errors) obstacle_ = success;
  }

  /// Runs `work(guard)` so that a failure cannot replace the program's pending error: on another
  /// thread if there is one pending. If no thread can be started, it does not run.
  template <class Work>
  PERFSCOPE_ALWAYS_INLINE void on_helper_thread(Work work) noexcept {
    if (pending_ == success) return work(*this);
    on_own_thread([](void* own, RuntimeGuard& guard) { (*static_cast<Work*>(own))(guard); }, &work);
  }

  template <class Method, class... Arguments>
  PERFSCOPE_ALWAYS_INLINE Code call(Method method, Arguments&&... arguments) noexcept {
    if (PERFSCOPE_UNLIKELY(obstacle_ != success)) return obstacle_;
    if (PERFSCOPE_UNLIKELY(health_.closed.load())) return unloading;
    const Code code = (runtime_.*method)(arguments...);
    if (PERFSCOPE_UNLIKELY(code != success)) note(code);
    return code;
  }

  /// For a call that could invalidate any thread's stream capture unless this one is Relaxed.
  template <class Method, class... Arguments>
  PERFSCOPE_ALWAYS_INLINE Code call_relaxed(Method method, Arguments&&... arguments) noexcept {
    if (!relaxed_) {
      if (const Code code = call(&Runtime::exchange_capture_mode, mode_)) return code;
      relaxed_ = true;
    }
    return call(method, arguments...);
  }

  /// The current device stands in where a stream cannot be asked. If that is wrong, recording the
  /// event fails, and that is counted.
  Code device_of(Queue stream, int& device) noexcept {
    if (is_created(stream) && !health_.lacks_device_of.load()) {
      const Code code = call(&Runtime::device_of, stream, device);
      if (code != needs_newer_driver) return code;
      health_.lacks_device_of.store(true);
    }
    return call(&Runtime::current_device, device);
  }

  /// Empty if it cannot be told.
  std::optional<Memory> locate(const void* pointer) noexcept {
    if (pointer == nullptr && pending_ != success) return std::nullopt;  // It may be refused.
    Memory memory{};
    const Code code = call_relaxed(&Runtime::locate, pointer, memory);
    if (code == success) return memory;
    return code == invalid_value && obstacle_ == success ? std::optional(Memory::pageable)
                                                         : std::nullopt;
  }

 private:
  static constexpr Code invalid_value = 1;  // How HIP 5 says that memory is pageable.

  PERFSCOPE_OUT_OF_LINE void on_own_thread(void (*run)(void*, RuntimeGuard&), void* work) noexcept {
    int device = 0;
    if (call(&Runtime::current_device, device) != success) return;
    on_side_thread([&] {
      RuntimeGuard own(runtime_, health_);
      if (own.call(&Runtime::select_device, device) == success) run(work, own);
    });
  }

  PERFSCOPE_OUT_OF_LINE void note(Code code) noexcept {
    failed_ = true;
    if (code == unloading) {
      health_.closed.store(true);
    } else if (code != not_ready && code != capture_implicit && code != needs_newer_driver &&
               code != health_.last_failure.load()) {
      health_.last_failure.store(code);
      health_.last_failure_name.store(runtime_.error_name(code));
    }
  }

  KeepErrno keep_errno_;
  const Runtime& runtime_;
  Health& health_;
  Code pending_ = success;
  Code obstacle_ = success;
  int mode_ = relaxed_capture_mode;
  bool relaxed_ = false;
  bool failed_ = false;
};

/// Tells whether a device was reset, after which any use of its events is undefined. It is a page
/// that is pinned for the device: a reset unpins it, and nobody else will pin it again.
class ResetDetector {
 public:
  /// The device must be current.
  PERFSCOPE_OUT_OF_LINE void place(RuntimeGuard& guard) noexcept {
    if (placed_) return;
    if (page_ == MAP_FAILED)
      page_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    placed_ = page_ != MAP_FAILED &&
              guard.call_relaxed(&Runtime::pin, page_, std::size_t{size}) == success &&
              guard.locate(page_) == Memory::pinned;
  }

  /// On HIP this waits for the device, so hold no lock.
  PERFSCOPE_OUT_OF_LINE void remove(RuntimeGuard& guard) noexcept {
    if (page_ != MAP_FAILED && (!placed_ || guard.call_relaxed(&Runtime::unpin, page_) == success))
      munmap(page_, size);
    *this = {};
  }

  enum class State : std::uint8_t { alive, dead, unknown };

  /// Where memory cannot be pinned, a reset goes unseen.
  State look(RuntimeGuard& guard) noexcept {
    if (!placed_) return guard ? State::alive : State::unknown;
    const std::optional<Memory> memory = guard.locate(page_);
    if (!memory) return State::unknown;
    placed_ = *memory != Memory::pageable;
    return placed_ ? State::alive : State::dead;
  }

 private:
  static constexpr std::size_t size = 4096;

  void* page_ = MAP_FAILED;
  bool placed_ = false;
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
