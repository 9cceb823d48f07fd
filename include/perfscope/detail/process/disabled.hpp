// What -DPERFSCOPE_DISABLE leaves of control.hpp.

#ifndef PERFSCOPE_DETAIL_PROCESS_DISABLED_HPP
#define PERFSCOPE_DETAIL_PROCESS_DISABLED_HPP

#include <perfscope/detail/base/status.hpp>
#include <perfscope/detail/base/strings.hpp>
#include <perfscope/detail/config/config.hpp>
#include <perfscope/profile/profile.hpp>

namespace perfscope {
inline namespace disabled {

inline void configure(const Config&) noexcept {}
[[nodiscard]] inline Profile snapshot() noexcept { return {}; }
template <class Work>
[[nodiscard]] Profile measure(Work&& work) {
  work();
  return {};
}
inline void reset() noexcept {}
inline Status flush() noexcept { return {}; }
inline Status write(const Profile&, detail::TextView) {
  return Status::failure("nothing was written: this file was built with PERFSCOPE_DISABLE");
}

}  // namespace disabled
}  // namespace perfscope

#endif
