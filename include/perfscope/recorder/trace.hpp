// Keeps full logs for a timeline, so that a traced scope costs only a copy of its two ticks.

#ifndef PERFSCOPE_RECORDER_TRACE_HPP
#define PERFSCOPE_RECORDER_TRACE_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/recorder/allocation.hpp>
#include <perfscope/recorder/series.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/shared.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

struct KeptLog {
  static constexpr std::int64_t most_in_process = 32'768;  // Two million calls, in 34 MB.

  Tick ticks[Series::last_log_size];
  KeptLog* older;
};

/// One thread's supply of KeptLogs.
class KeptLogs {
 public:
  /// Adds a copy of the full `log` to `list`, unless the process has no room `left`.
  void keep(const Shared<Tick>* log, Shared<KeptLog*>& list, Shared<std::int64_t>& left,
            Arena& arena) noexcept {
    if (left.get() <= 0) return;
    KeptLog* const kept = spare_ != nullptr ? spare_ : create<KeptLog>(arena);
    if (kept == nullptr) return;
    if (kept == spare_) spare_ = kept->older;
    left.add(-1);
    for (std::size_t i = 0; i < Series::last_log_size; ++i) kept->ticks[i] = log[i].own();
    kept->older = list.own();
    list.set(kept);
  }

  /// After a reset, when no snapshot can be reading them.
  PERFSCOPE_COLD void take_back(Shared<KeptLog*>& list) noexcept {
    while (KeptLog* const kept = list.own()) {
      list.set(kept->older);
      kept->older = spare_;
      spare_ = kept;
    }
  }

 private:
  KeptLog* spare_ = nullptr;
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
