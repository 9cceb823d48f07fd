// Defines the functions of <perfscope/measure.hpp>.

#ifndef PERFSCOPE_SESSION_MEASURE_HPP
#define PERFSCOPE_SESSION_MEASURE_HPP

#include <perfscope/measure.hpp>
#include <perfscope/recorder/slow_path.hpp>
#include <perfscope/session/control.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

PERFSCOPE_DEFINE Node* begin_measurement(bool afresh) noexcept {
  Thread* const thread = recording_thread();
  if (thread == nullptr) return nullptr;
  const Name name{"(measurement)", 0, Kind::host};  // No name has that key.
  Node* const top = find_or_add(*thread, place_of_next_scope(*thread).at_top(), name);
  if (top != nullptr && afresh) {
    start_run(*thread, *top);
    this_thread();  // Catches up now, so that the measurement does not hold that time.
  }
  return begin_call(*thread, top);
}

PERFSCOPE_DEFINE Profile read_measurement(Node* top) noexcept {
  if (top != nullptr) return profile_under(top);
  Profile nothing;
  shielded([&] { nothing.notes.emplace_back("Recording is off, so nothing was measured."); });
  return nothing;
}

PERFSCOPE_DEFINE void wait_for_devices() noexcept {
  with_registry([](Registry& registry) {
    registry.for_each_extension([](Extension& each) { each.wait(); });
  });
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
