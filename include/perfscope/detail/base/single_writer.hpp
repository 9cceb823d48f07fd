#ifndef PERFSCOPE_DETAIL_BASE_SINGLE_WRITER_HPP
#define PERFSCOPE_DETAIL_BASE_SINGLE_WRITER_HPP

#include <perfscope/detail/base/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// A value that one thread writes while others read it. It is made of the compiler's built-ins
/// because <atomic> is slow to compile and slow in debug builds, and has no plain read for the
/// owner.
template <class T>
class SingleWriter {
 public:
  constexpr SingleWriter() noexcept = default;
  constexpr explicit SingleWriter(T value) noexcept : value_(value) {}
  SingleWriter(const SingleWriter&) = delete;
  SingleWriter& operator=(const SingleWriter&) = delete;
  ~SingleWriter() = default;

  /// Only for the one thread that writes.
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE T owner_read() const noexcept { return value_; }

  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE T load() const noexcept {
    T value;
    __atomic_load(&value_, &value, __ATOMIC_ACQUIRE);
    return value;
  }

  PERFSCOPE_ALWAYS_INLINE void store(T value) noexcept {
    __atomic_store(&value_, &value, __ATOMIC_RELEASE);
  }

  /// Compare-and-swap, for the few values that several threads write.
  bool compare_exchange(T expected, T desired) noexcept {
    return __atomic_compare_exchange(&value_, &expected, &desired, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
  }

  /// Adds from any thread. Returns the value before.
  T add(T amount) noexcept {
    T seen = load();
    while (!compare_exchange(seen, seen + amount)) seen = load();
    return seen;
  }

 private:
  T value_{};
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
