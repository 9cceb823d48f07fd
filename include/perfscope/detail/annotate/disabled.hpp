// What -DPERFSCOPE_DISABLE leaves: the same names, doing nothing. They have a namespace of their
// own so that files built with and without the macro link together.

#ifndef PERFSCOPE_DETAIL_ANNOTATE_DISABLED_HPP
#define PERFSCOPE_DETAIL_ANNOTATE_DISABLED_HPP

#include <perfscope/detail/base/strings.hpp>

namespace perfscope {
inline namespace disabled {

struct Parent {};
[[nodiscard]] inline Parent current() noexcept { return {}; }

class OpenCall {
 public:
  OpenCall() = default;
  OpenCall(const OpenCall&) = delete;
  OpenCall& operator=(const OpenCall&) = delete;
  ~OpenCall() = default;

  template <class Number>
  void add_flops(Number) const noexcept {}
  template <class Number>
  void add_bytes(Number) const noexcept {}
  template <class Number>
  void add_items(Number) const noexcept {}
};

class [[maybe_unused]] Scope : public OpenCall {
 public:
  [[nodiscard]] explicit Scope(detail::TextView) noexcept {}
  [[nodiscard]] Scope(detail::TextView, Parent) noexcept {}

  void mark_iteration() const noexcept {}
};

class [[maybe_unused]] TaskScope : public OpenCall {
 public:
  [[nodiscard]] explicit TaskScope(detail::TextView, Parent = {}) noexcept {}
  void suspend() noexcept {}
  void resume() noexcept {}
};

inline void begin_region(detail::TextView) noexcept {}
inline void end_region(detail::TextView) noexcept {}

template <class T>
void set_metadata(detail::TextView, const T&) noexcept {}

}  // namespace disabled
}  // namespace perfscope

// The name counts as used but is not evaluated.
#define PERFSCOPE_SCOPE(...) static_cast<void>(false && (static_cast<void>(__VA_ARGS__), true))
#define PERFSCOPE_ITERATION(...) PERFSCOPE_SCOPE(__VA_ARGS__)
#define PERFSCOPE_FUNCTION() static_cast<void>(0)

#endif
