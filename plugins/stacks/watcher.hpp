// Finds where threads are blocked or in the operating system, which samples cannot see. A thread of
// perfscope's looks now and then at each one's region and state. It runs only if there are regions.

#ifndef PERFSCOPE_PLUGINS_STACKS_WATCHER_HPP
#define PERFSCOPE_PLUGINS_STACKS_WATCHER_HPP

#include <perfscope/detail/process/background.hpp>
#include <string_view>

#include "sampler.hpp"

namespace perfscope::stacks {

using plugin::cpu_time_of;

inline bool is_asleep(long thread) {
  const FileStart status(concatenate("/proc/self/task/", thread, "/stat").c_str());
  const std::size_t name_end = status.text().rfind(')');
  return name_end != std::string_view::npos && status.text().substr(name_end, 3) != ") R";
}

inline void look_at_samplers(Registry& registry, Interval since_last) noexcept {
  const auto time = static_cast<Tick>(registry.timebase.rate()(since_last.length()).count());
  for (Sampler& each : Sampler::all()) {
    const long id = each.system_id.load();
    if (id == 0 || id == this_thread_id()) continue;
    const Node* const node = each.node();
    const Tick now = cpu_time_of(id);
    bool is_blocked = false;
    // Its state is slow to read, and one that computed all the while was not blocked.
    if (now - std::exchange(each.cpu_time_at_look, now) < time - time / 50)
      run_guarded([&] { is_blocked = is_asleep(id); });
    if (auto* const seen =
            each.is_main() ? sampling.standby.load()->main_thread.seen_in(node) : nullptr)
      (is_blocked ? seen->blocked : seen->running).add(time);
    // Helpers and idle workers hold nothing up.
    if (!is_blocked || node != nullptr || each.is_main())
      table->add(Sampler::root_for(node), {is_blocked ? Place::blocked : Place::running, 0}, time);
  }
}

/// Rarer as the run gets longer or has more threads, and at random.
inline Tick next_look_at_samplers(const Registry& registry) noexcept {
  Tick threads = 0;
  for (const Sampler& each : Sampler::all()) threads += each.in_use.load() ? 1U : 0U;
  const Tick age = monotonic_nanoseconds() - registry.origin.wall_time;
  const Tick mean =
      std::max(std::clamp(age / 500, Tick{8'000'000}, Tick{50'000'000}), threads * 1'000'000);
  return mean / 2 + mix(age, 1) % mean;
}

inline constexpr Chore watcher{"Watching for blocked threads", &Registry::sampler_runs,
                               &next_look_at_samplers, &look_at_samplers};

}  // namespace perfscope::stacks

#endif
