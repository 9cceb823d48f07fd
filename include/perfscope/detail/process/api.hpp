// Defines the functions of control.hpp.

#ifndef PERFSCOPE_DETAIL_PROCESS_API_HPP
#define PERFSCOPE_DETAIL_PROCESS_API_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/control.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/process/report.hpp>
#include <perfscope/detail/record/reset.hpp>
#include <perfscope/detail/record/slow_path.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

// Defines the functions of <perfscope/control.hpp>.

/// False if memory ran out.
template <class Work>
bool with_registry(Work work) noexcept {
  Registry* const registry = process_registry();
  return registry != nullptr && run_guarded([&] { work(*registry); });
}

/// `top` is a measurement's node, or null for the process.
inline Profile profile_under(const Node* top) noexcept {
  Profile profile;
  if (!with_registry([&](Registry& registry) { take_profile(registry, profile, top); })) {
    profile.regions.clear();
    run_guarded([&] { profile.notes.push_back(out_of_memory().message()); });
  }
  return profile;
}

}  // namespace detail

PERFSCOPE_DEFINE void configure(const Config& config) noexcept {
  detail::with_registry([&](detail::Registry& registry) { apply_config(registry, &config); });
}

PERFSCOPE_DEFINE Profile snapshot() noexcept { return detail::profile_under(nullptr); }

PERFSCOPE_DEFINE void reset() noexcept { detail::with_registry(&detail::start_epoch); }

PERFSCOPE_DEFINE Status write(const Profile& profile, detail::TextView destination) noexcept {
  Status status = detail::out_of_memory();
  detail::with_registry([&](const detail::Registry& registry) {
    status = send(profile, detail::trim(destination.text), registry, 0);
  });
  return status;
}

PERFSCOPE_DEFINE Status flush() noexcept {
  Status status = detail::out_of_memory();
  detail::with_registry([&](detail::Registry& registry) {
    const detail::Lock lock(registry.delivery);
    Profile profile;
    const std::size_t notes_said = take_profile(registry, profile);
    status = was_off(registry, profile) ? Status() : deliver(registry, profile, notes_said);
  });
  return status;
}

// Defines the functions of <perfscope/measure.hpp>.

namespace detail {

PERFSCOPE_DEFINE Node* begin_measurement(bool afresh) noexcept {
  Thread* const thread = recording_thread();
  if (thread == nullptr) return nullptr;
  const std::string_view text = "(measurement)";
  const Name name{text.data(), text.size(), 0, Kind::host};  // No name has that key.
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
  run_guarded([&] { nothing.notes.emplace_back("Recording is off, so nothing was measured."); });
  return nothing;
}

PERFSCOPE_DEFINE void wait_for_devices() noexcept {
  with_registry([](Registry& registry) {
    registry.for_each_extension([](Extension& each) { each.wait(); });
  });
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
