#ifndef PERFSCOPE_SUPPORT_SHARED_HPP
#define PERFSCOPE_SUPPORT_SHARED_HPP

#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// A value that one thread writes while others read it. It is made of the compiler's built-ins
/// because <atomic> is slow to compile and slow in debug builds, and has no plain read for the
/// owner.
template <class T>
class Shared {
 public:
  constexpr Shared() noexcept = default;
  constexpr explicit Shared(T value) noexcept : value_(value) {}
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() = default;

  /// Only for the one thread that writes.
  [[nodiscard]] PERFSCOPE_HOT T own() const noexcept { return value_; }

  [[nodiscard]] PERFSCOPE_HOT T get() const noexcept {
    T value;
    __atomic_load(&value_, &value, __ATOMIC_ACQUIRE);
    return value;
  }

  PERFSCOPE_HOT void set(T value) noexcept { __atomic_store(&value_, &value, __ATOMIC_RELEASE); }

  /// Compare-and-swap, for the few values that several threads write.
  bool replace(T expected, T desired) noexcept {
    return __atomic_compare_exchange(&value_, &expected, &desired, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
  }

  /// Adds from any thread. Returns the value before.
  T add(T amount) noexcept {
    T seen = get();
    while (!replace(seen, seen + amount)) seen = get();
    return seen;
  }

 private:
  T value_{};
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
