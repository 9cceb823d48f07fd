// Google Benchmark: a benchmark's regions as per-iteration user counters.
#ifndef PERFSCOPE_BENCHMARK_HPP
#define PERFSCOPE_BENCHMARK_HPP

#include <benchmark/benchmark.h>

#include <optional>
#include <perfscope.hpp>
#include <perfscope/detail/testing/metrics.hpp>
#include <perfscope/detail/testing/totals.hpp>
#include <string>
#include <utility>

namespace perfscope {
#ifdef PERFSCOPE_DISABLE
inline namespace disabled {
#else
inline namespace PERFSCOPE_ABI {
#endif

/// Stands for the loop `for (auto _ : state) iteration();`, in which an iteration lasts until its
/// GPU work is done. Each run has a profile of its own, so the library's trial runs leave no trace.
template <class Iteration>
Profile profile_iterations(::benchmark::State& state, Iteration&& iteration) {
  Profile profile = measure([&] {
    for ([[maybe_unused]] auto each : state) {
      iteration();
#ifndef PERFSCOPE_DISABLE
      detail::wait_for_devices();
#endif
    }
  });
  for (const auto& [name, total] : detail::named_totals(profile)) {
    state.counters[name] = ::benchmark::Counter(total, ::benchmark::Counter::kAvgIterations);
  }
  return profile;
}

/// The same for a benchmark with `UseManualTime()`, whose time becomes that of its kernels and
/// transfers on the device. It is an error if that was not measured.
template <class Iteration>
Profile profile_device_iterations(::benchmark::State& state, Iteration&& iteration) {
  Profile profile = profile_iterations(state, std::forward<Iteration>(iteration));
  const auto time = detail::time_on_devices({profile, {}, std::nullopt}, std::nullopt);
  if (time.value) {
    state.SetIterationTime(detail::in_seconds(*time.value));  // The library sums these.
  } else {
    const std::string reason =
        detail::was_recorded(profile) ? time.unknown.reason : detail::recording_is_off;
    state.SkipWithError(("device time was not measured, as " + reason).c_str());
  }
  return profile;
}

}  // inline namespace
}  // namespace perfscope

#endif
