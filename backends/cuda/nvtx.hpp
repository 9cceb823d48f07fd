// Forwards every scope to Nsight as an NVTX range. -DPERFSCOPE_WITH_NVTX includes it.

#ifndef PERFSCOPE_BACKENDS_CUDA_NVTX_HPP
#define PERFSCOPE_BACKENDS_CUDA_NVTX_HPP

#include <nvtx3/nvToolsExt.h>

#include <cstddef>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::nvtx {

// A scope that began before forwarding did must not pop a range of the program's own.
inline thread_local std::size_t ranges_pushed = 0;

class Forwarding final : public Extension {
 public:
  static constexpr std::string_view id = "NVTX";

  Forwarding() noexcept : Extension(id) {}

  /// A tool attaches through this variable. Without one, scopes keep their plain cost.
  void thread_catches_up(Thread&, const Settings&) noexcept override {
    if (!environment("NVTX_INJECTION64_PATH").empty()) observes_calls.store(true);
  }

  void call_begins(Thread&, Node& node) noexcept override {
    const KeepErrno keep_errno;
    std::string terminated_name;
    without_throwing([&] { terminated_name = shown_name(node); });
    nvtxRangePushA(terminated_name.c_str());
    ++ranges_pushed;
  }

  void call_ended(Thread&, Node&, Interval) noexcept override {
    if (ranges_pushed == 0) return;
    const KeepErrno keep_errno;
    nvtxRangePop();
    --ranges_pushed;
  }
};

inline const bool registered = find_extension<Forwarding>() != nullptr;

}  // namespace detail::nvtx
PERFSCOPE_END_PRIVATE

#endif
