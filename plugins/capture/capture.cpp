#include "capture.hpp"

#include <perfscope/backends/gpu/tracer.hpp>
#include <perfscope/detail/process/background.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <vector>

#include "common/main_thread.hpp"
#include "regions.hpp"

namespace perfscope::capture {
namespace {

class Capture final : public gpu::Tracer {
 public:
  void adopt(Thread& thread, Node& scope) noexcept override {
    Origin* const origin = origin_of(thread, scope);
    if (origin == nullptr) return;
    if (!origin->is_scope) origin->is_scope = scope.annex.load()->always_timed = true;
    ++origin->call_number;
  }

  /// Null when out of memory.
  Origin* origin_of(Thread& thread, Node& node) noexcept {
    if (Origin* const known = find_origin(node)) return known;
    return add_attachment<Origin>(thread, node, owner_of_origins_, [&](Origin& added) {
      added.node = &node;
      do {
        added.older = origins_.load();
      } while (!origins_.compare_exchange(added.older, &added));
    });
  }

  [[nodiscard]] Origin* find_origin(const Node& node) const noexcept {
    return find_attachment<Origin>(node, owner_of_origins_);
  }

  void flush(bool is_end) noexcept {
    const Lock lock(flushing_);
    if (!is_open.load()) return;
    vendor.flush(is_end);
    if (is_end) is_open.store(false);
  }

  void before_snapshot() override {
    // A signal may have stopped this thread inside the vendor's library.
    if (registry.ending_thread.load() == 0) flush(false);
  }

  void add_regions(RegionSink& sink) override {
    // A measurement times its scopes with events.
    if (sink.region_of(nullptr) != 0 || !is_tracing.load()) return;
    const Lock lock(mutex);
    tally.count(true, registry, now());
    is_frozen = true;
    regions_.gather(sink, *this, tally, origins_.load(),
                    dropped > 0      ? &GpuCalls::dropped
                    : is_open.load() ? &GpuCalls::pending
                                     : &GpuCalls::lost);
  }

  void add_to_region(Region& region, const Array<Attachment*>& own) override {
    const Lock lock(mutex);
    regions_.fill(region, *own[0]);
  }

  void add_to_process(Profile& profile) override {
    const Lock lock(mutex);
    is_frozen = false;
    if (!is_tracing.load()) return;
    regions_.add_idle_times(profile);
    tally.devices.describe_all(vendor.runtime, profile);
    gpu::name_devices(profile);
    if (profile.timeline)
      regions_.trace.fill(*profile.timeline, vendor.runtime, registry.epoch_start.load(),
                          registry.snapshot_rate);
    const GpuCalls& untimed = regions_.untimed;
    if (dropped > 0)
      profile.notes.push_back(concatenate("The GPU's tracer dropped ", counted(dropped, "record"),
                                          ", so the GPU was busier than it seems."));
    if (const std::uint64_t calls = untimed.pending + untimed.lost + untimed.invalid)
      profile.notes.push_back(
          concatenate("The GPU had not finished, or could not time, the work of ",
                      counted(calls, "call"), '.'));
  }

  void forget() noexcept override {
    if (!is_tracing.load()) return;
    const Lock lock(mutex);
    tally.forget();
    tally.since = now();
    dropped = 0;
    for (Origin* each = origins_.load(); each != nullptr; each = each->older) {
      for (SingleWriter<std::uint64_t>* count : {&each->enqueued, &each->captured, &each->failed})
        count->store(0);
      each->idle_during = each->idle_before = 0;
    }
  }

  /// A child may not use its parent's GPU, and another thread may have been changing the tally.
  void after_fork_in_child() noexcept override {
    is_tracing.store(false);
    is_open.store(false);
    mutex = flushing_ = tally.calls.mutex = unlocked_mutex;
  }

  Registry& registry = *process_registry();
  Vendor vendor{};
  SingleWriter<bool> is_open;
  std::vector<const Thread*> launchers;  // Under the mutex of the tally's calls.

  pthread_mutex_t mutex = unlocked_mutex;  // For these.
  Tally tally;
  bool is_frozen = false;  // A snapshot is under way, so new work stays in the window.
  std::uint64_t dropped = 0;

 private:
  Extension owner_of_origins_{"GPU origins"};  // It is not registered, so no snapshot sees them.
  SingleWriter<Origin*> origins_;
  pthread_mutex_t flushing_ = unlocked_mutex;  // No callback takes it.
  Regions regions_;
};

Capture* capture = nullptr;

struct Caller {
  unsigned depth;  // The runtime calls the driver.
  unsigned captures;
  bool is_watched;
  Node* open;
  HostCall call;
};
thread_local Caller caller{};

/// A thread that is in no region is taken to work for the main one.
void look_at_launchers() noexcept {
  Node* of_main = nullptr;
  for (const Thread& thread : capture->registry.threads()) {
    if (plugin::MainThread::is(thread)) of_main = plugin::node_of(&thread);
  }
  const Lock lock(capture->tally.calls.mutex);
  for (const Thread* thread : capture->launchers) {
    Node* const node = plugin::node_of(thread);
    if (thread->in_use.load())
      capture->tally.idle.sightings.add(
          {static_cast<Tick>(now()), thread, node != nullptr ? node : of_main, nullptr, 1});
  }
}

void watch(Registry&, Interval) noexcept {
  constexpr unsigned looks_between_flushes = 256;
  static unsigned looks = 0;
  look_at_launchers();
  if (++looks % looks_between_flushes == 0) capture->flush(false);
}

/// At random, so that it cannot fall into step with the program.
Tick next_look(const Registry&) noexcept {
  return capture->is_open.load() ? 1'000'000 + mix(monotonic_nanoseconds(), 1) % 2'000'000 : 0;
}

constexpr Chore watcher{"Watching the host while the GPU is idle", &Registry::tracer_runs,
                        &next_look, &watch};

/// A launch whose kernel is known is that kernel's region. Any other call has its work beneath it.
Node* node_for(Thread& thread, const Api& api, const char* kernel) noexcept {
  const bool waits = api.sort == Api::Sort::wait || api.sort == Api::Sort::copy;
  if (api.sort != Api::Sort::launch || kernel == nullptr)
    return find_child(thread, make_name(api.name, waits ? Kind::wait : Kind::host));
  Node* const node = find_child(thread, make_name(kernel, Kind::kernel));
  if (node != nullptr && is_undescribed(*node)) {
    run_guarded([&] { set_alias(thread, *node, kernel_name(kernel)); });
    if (NodeAnnex* const annex = node->annex.load()) annex->always_timed = true;
  }
  return node;
}

void begin_region(Thread& thread, const Api& api, const char* kernel, Caller& own) noexcept {
  Node& outer = *thread.current.owner_read();
  if (measurement_of(outer) != nullptr) return;
  Origin* const scope = api.enqueues() ? capture->find_origin(outer) : nullptr;
  const Kind kind = api.sort == Api::Sort::copy ? Kind::transfer : Kind::kernel;
  if (scope != nullptr && scope->is_scope && outer.type.kind == kind) {
    own.call.origin = scope;
  } else if ((own.open = begin_call(thread, node_for(thread, api, kernel))) != nullptr &&
             (own.call.origin = capture->origin_of(thread, *own.open)) != nullptr) {
    ++own.call.origin->call_number;
  }
  if (own.call.origin != nullptr) own.call.call_number = own.call.origin->call_number;
  if (api.enqueues() && !std::exchange(own.is_watched, true))
    run_guarded([&thread] {
      const Lock lock(capture->tally.calls.mutex);
      std::vector<const Thread*>& all = capture->launchers;
      if (std::find(all.begin(), all.end(), &thread) == all.end()) all.push_back(&thread);
    });
}

}  // namespace

bool prepare(const Vendor& vendor) noexcept {
  const Registry* const registry = process_registry();
  if (registry == nullptr || registry->extension(Capture::id) != nullptr ||
      is_disabled_by_environment())
    return false;
  plugin::MainThread* const main_thread = plugin::report_in_full();
  capture = main_thread != nullptr ? find_extension<Capture>() : nullptr;
  if (capture != nullptr) capture->vendor = vendor;
  return capture != nullptr;
}

void start() noexcept {
  capture->is_open.store(true);
  capture->is_tracing.store(true);
  plugin::report_in_full()->sightings.store(&capture->tally.idle.sightings);
  detail::start(watcher, capture->registry);
}

void decline(std::string_view reason) noexcept {
  run_guarded([reason] {
    capture->registry.notes.add(Capture::id,
                                concatenate("The GPU's work is not captured, since ", reason,
                                            ". GPU scopes are timed with events."),
                                true);
  });
}

void close() noexcept { capture->flush(true); }

std::int64_t now() noexcept {
  const Clock clock = capture->registry.timebase.clock();
  return static_cast<std::int64_t>(clock != nullptr ? clock() : monotonic_nanoseconds());
}

void enter(const Api& api, std::uint32_t correlation, const char* kernel) noexcept {
  Caller& own = caller;
  if (!capture->is_tracing.load()) return;
  if (own.depth++ > 0) {
    HostCall inner = own.call;
    inner.correlation = correlation;
    if (api.enqueues() && correlation != own.call.correlation) capture->tally.calls.add(inner);
    return;
  }
  const KeepErrno keep_errno;
  Thread* const thread = recording_thread();
  own.open = nullptr;
  own.call = {correlation, thread != nullptr ? thread->number : 0, {}, nullptr, 0, thread};
  if (thread != nullptr) begin_region(*thread, api, kernel, own);
  own.call.span.begin = now();
  capture->tally.calls.add(own.call);
}

void leave(const Api& api, bool succeeded) noexcept {
  Caller& own = caller;
  if (own.depth == 0 || --own.depth > 0) return;  // Tracing may have begun inside a call.
  if (api.sort == Api::Sort::begin_capture && succeeded) ++own.captures;
  if (api.sort == Api::Sort::end_capture && own.captures > 0) --own.captures;
  capture->tally.calls.end(own.call.correlation, now());
  if (own.open != nullptr) detail::leave(*own.open);
  Origin* const origin = api.enqueues() ? own.call.origin : nullptr;
  if (origin != nullptr &&
      std::exchange(origin->last_counted, origin->call_number) != origin->call_number)
    (!succeeded ? origin->failed : own.captures > 0 ? origin->captured : origin->enqueued).add(1);
}

Batch::Batch() noexcept { pthread_mutex_lock(&capture->mutex); }

Batch::~Batch() {
  if (!capture->is_frozen)
    without_throwing([] { capture->tally.count(false, capture->registry, now()); });
  pthread_mutex_unlock(&capture->mutex);
}

// NOLINTBEGIN(readability-convert-member-functions-to-static): they need the batch's lock.
void Batch::add(const Work& work, const char* name, std::uint32_t correlation,
                std::uint64_t stream) const noexcept {
  if (!without_throwing([&] { capture->tally.add(work, name, correlation, stream); }))
    ++capture->dropped;
}

void Batch::add_device(int index, const DeviceFacts& facts) const noexcept {
  without_throwing([&] { capture->tally.devices.at(index).facts = facts; });
}

void Batch::add_dropped(std::uint64_t records) const noexcept { capture->dropped += records; }
// NOLINTEND(readability-convert-member-functions-to-static)

const char* name_of_copy(RegionType type) noexcept {
  return type.has(Direction::to_device)          ? "Memcpy HtoD"
         : type.has(Direction::to_host)          ? "Memcpy DtoH"
         : type.has(Direction::device_to_device) ? "Memcpy DtoD"
         : type.has(Direction::host_to_host)     ? "Memcpy HtoH"
                                                 : "Memcpy";
}

}  // namespace perfscope::capture
