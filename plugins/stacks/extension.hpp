// Hands the samples to a snapshot.

#ifndef PERFSCOPE_PLUGINS_STACKS_EXTENSION_HPP
#define PERFSCOPE_PLUGINS_STACKS_EXTENSION_HPP

#include <sched.h>
#include <sys/resource.h>

#include <map>
#include <perfscope/analysis/stacks/frames.hpp>
#include <string>
#include <vector>

#include "watcher.hpp"

namespace perfscope::stacks {

class StacksExtension final : public Extension {
 public:
  static constexpr std::string_view id = "stacks";

  StacksExtension() noexcept : Extension(id) {
    for (std::string_view list = environment("PERFSCOPE_RUN_EFFICIENCY_CORES"); !list.empty();) {
      CPU_SET(parse_count(take_item(list)).value_or(CPU_SETSIZE), &efficiency_cores_);
      sampling.tells_cores_apart = true;
    }
  }

  void thread_catches_up(Thread& thread, const Settings&) noexcept override {
    if (Sampler::own != nullptr) Sampler::own->thread.store(&thread);
    plugin::Standby* const standby = sampling.standby.load();
    if (standby == nullptr || !standby->has_scopes() || !is_watching_.compare_exchange(false, true))
      return;
    const Totals so_far = Totals().since(start_);
    table->add(Sampler::root_for(nullptr), {Place::running, 0}, so_far.user + so_far.system);
    table->add(Sampler::root_for(nullptr), {Place::blocked, 0}, so_far.blocked);
    if (auto* const seen = standby->main_thread.seen_in(nullptr)) {
      seen->running.add(seen->computing.load() + so_far.system);
      seen->blocked.add(so_far.blocked);
    }
    start(watcher, *thread.registry);
  }

  void add_regions(RegionSink& sink) override {
    // Not cleared: a rescue may have stopped an earlier snapshot in the middle of them.
    new (&places_) decltype(places_);
    new (&functions_) decltype(functions_);
    if (sink.region_of(nullptr) != 0) return;  // A measurement has no samples.
    gather(sink);
    share_system_time();
    for (auto& [region, place] : places_) {
      place.owner = this;
      if (region != 0) sink.attach(region, place);
    }
  }

  void add_to_region(Region& region, const Array<Attachment*>& own) override {
    edit_extras(region).sampled = static_cast<Gathered*>(own[0])->take();
  }

  void add_to_process(Profile& profile) override {
    RunExtras& run = edit_extras(profile);
    run.sampled = places_[0].take();
    run.sampled_by = sampling.has_timers.load() ? "timers" : "perf events";
    functions_.store(profile);
    places_.clear();
    functions_ = {};

    const Tick computing = Totals().since(start_).user;
    const Tick missed = Interval{sampling.sampled_time.load(), computing}.length();
    if (missed > computing / 4 && missed > 100'000'000)
      profile.notes.emplace_back(
          "Over a quarter of the computing was not sampled. The program may block SIGURG, or start "
          "threads without pthread_create.");
    if (sampling.has_cut_stacks.load())
      profile.notes.push_back(concatenate("A process keeps ", max_frames,
                                          " frames of stacks. Later samples lack their callers."));
  }

  void forget() noexcept override {
    table->forget_samples();
    sampling.sampled_time.store(0);
    start_ = {};
  }

  void after_fork_in_child() noexcept override {
    for (Sampler& each : Sampler::all()) {
      if (&each != Sampler::own) each.abandon();
    }
    modules.after_fork_in_child();
    table->clear();
    is_watching_.store(false);
    module_registry.load()->sampler_runs.store(false);
    if (Sampler::own != nullptr) Sampler::own->begin();
  }

 private:
  /// What the operating system has counted: for all threads, but `blocked` for the main one.
  struct Totals {
    Totals() noexcept {
      rusage use{};
      getrusage(RUSAGE_SELF, &use);
      const auto in_ns = [](timeval time) {
        return static_cast<Tick>(time.tv_sec * 1'000'000'000 + time.tv_usec * 1000);
      };
      user = in_ns(use.ru_utime);
      system = in_ns(use.ru_stime);
      blocked = monotonic_nanoseconds() - cpu_time_of(getpid()) -
                SchedulerTimes(SchedulerTimes::main_thread).preempted;
    }

    [[nodiscard]] Totals since(const Totals& start) const noexcept {
      Totals more = *this;
      for (const auto member : {&Totals::user, &Totals::system, &Totals::blocked})
        more.*member = Interval{start.*member, this->*member}.length();
      return more;
    }

    Tick user, system, blocked;
  };

  struct Gathered : Attachment {
    Sampled take() {
      sampled.frames = tree.sorted();
      return std::move(sampled);
    }

    Sampled sampled;
    analysis::FrameTree tree;
    std::map<std::uint64_t, Duration> on_cores;
    double unsampled = 0;  // It was seen running for this much longer than its samples say.
  };

  std::size_t function_at(Place place) {
    if (place.module() == Place::unknown_callers)
      return functions_.id_of({unknown_callers, {}, {}, {}, false});
    if (place.module() == Place::spin_wait) return functions_.id_of({spin_wait, {}, {}, {}, true});
    const Module& module = modules.module(place.module());
    if (module.path.substr(0, 1) != "/")
      return functions_.id_of(
          {concatenate('(', module.path == "[vdso]" ? "reading the clock" : module.path, ')'),
           {},
           {},
           {},
           false});
    return functions_.id_of(
        {{}, std::string(module.path), {}, Text().hex(module.build_id).take(), false});
  }

  void gather(RegionSink& sink) {
    const Table::Id end = table->end();
    std::vector<bool> has_samples(end);
    for (Table::Id entry = end; entry-- > 1;) {
      if ((*table)[entry].samples > 0 || has_samples[entry])
        has_samples[entry] = has_samples[(*table)[entry].parent] = true;
    }
    std::vector<std::pair<Gathered*, std::optional<std::size_t>>> found(end);
    std::map<std::uint32_t, std::size_t> of_module;
    for (Table::Id entry = 1; entry < end; ++entry) {
      if (!has_samples[entry]) continue;
      const Place at = (*table)[entry].place;
      const Duration time((*table)[entry].time.load());
      auto& [place, frame] = found[entry] = found[(*table)[entry].parent];
      if (at.module() == Place::node) {
        place = &places_[sink.region_of(
            reinterpret_cast<Node*>(at.number()))];  // NOLINT(performance-no-int-to-ptr)
      } else if (at.module() == Place::running) {
        place->unsampled += nanoseconds(time);
      } else if (at.module() == Place::blocked) {
        place->sampled.blocked += time;
      } else if (at.module() == Place::core) {
        place->on_cores[at.number()] += time;
      } else {
        const auto [function, is_new] = of_module.try_emplace(at.module());
        if (is_new) function->second = function_at(at);
        const bool is_file =
            at.module() < Place::node && modules.module(at.module()).path.substr(0, 1) == "/";
        frame = place->tree.add({frame, function->second, 0, is_file ? at.number() : 0,
                                 (*table)[entry].samples, time, (*table)[entry].visits,
                                 Duration((*table)[entry].gpu_idle.load())});
        place->unsampled -= nanoseconds(time);
      }
    }
    for (auto& [region, place] : places_) {
      for (const auto& [core, time] : place.on_cores) {
        std::optional<CoreUse>& kind = CPU_ISSET(core, &efficiency_cores_)
                                           ? place.sampled.efficiency_cores
                                           : place.sampled.performance_cores;
        kind = {kind.value_or(CoreUse()).time + time, kind.value_or(CoreUse()).cores + 1};
      }
    }
  }

  /// The total is exact. It goes to the regions that ran for longer than they computed.
  void share_system_time() {
    const Totals totals = Totals().since(start_);
    Gathered& outside = places_[0];
    if (!is_watching_.load()) outside.sampled.blocked = Duration(totals.blocked);
    double all = 0;
    for (auto& [region, place] : places_) all += place.unsampled = std::max(place.unsampled, 0.0);
    if (all <= 0) all = outside.unsampled = 1;
    for (auto& [region, place] : places_)
      place.sampled.system =
          Duration(static_cast<Duration::rep>(to_double(totals.system) * place.unsampled / all));
  }

  Totals start_;
  cpu_set_t efficiency_cores_{};
  SingleWriter<bool> is_watching_;
  std::map<RegionSink::Id, Gathered> places_;
  analysis::FunctionTable functions_;
};

}  // namespace perfscope::stacks

#endif
