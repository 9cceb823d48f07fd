#ifndef PERFSCOPE_TESTS_TESTING_FIXTURES_HPP
#define PERFSCOPE_TESTS_TESTING_FIXTURES_HPP

#include <perfscope/detail/process/process.hpp>
#include <perfscope/testing.hpp>
#include <thread>

#include "recording.hpp"

MATCHER_P2(Gives, verdict, words, "") {
  return arg.verdict == verdict && arg.message.find(words) != std::string::npos;
}
inline auto Passes(const char* words = "") { return Gives(perfscope::Verdict::pass, words); }
inline auto Fails(const char* words) { return Gives(perfscope::Verdict::fail, words); }

/// A backend whose kernels each take `kernel_time`, and cost the host nothing until it waits.
class PERFSCOPE_PER_MODULE FakeGpu : public perfscope::detail::Extension {
 public:
  static constexpr std::string_view id = "fake GPU";
  static constexpr perfscope::Duration kernel_time = 1ms;
  static FakeGpu& get() { return *perfscope::detail::find_extension<FakeGpu>(); }

  FakeGpu() : Extension(id) {}

  void launch() {
    PERFSCOPE_SCOPE("fake kernel");
    ++pending;
  }

  void wait() noexcept override {
    if (pending > 0) std::this_thread::sleep_for(std::exchange(pending, 0) * kernel_time);
  }

  /// The last hook to see the regions, so it needs no attachments.
  void add_notes(perfscope::Profile& profile) override {
    for (perfscope::Region& region : profile.regions) {
      if (region.name != "fake kernel") continue;
      region.kind = perfscope::Kind::kernel;
      region.gpu.emplace().failed = is_present ? 0 : region.calls;
      region.counters = {{"CYCLES", 7 * region.calls}, {"MISSES", std::nullopt}};
      if (!is_present) continue;
      perfscope::Times& times = region.device.emplace();
      times.calls = region.calls;
      times.total = times.self = kernel_time * static_cast<int>(region.calls);
    }
  }

  void forget() noexcept override { is_present = true; }

  int pending = 0;
  bool is_present = true;
};

#endif
