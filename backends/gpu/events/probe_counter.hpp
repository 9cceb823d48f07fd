// The host's side of a probe: it owns the counters, and hands their sums to the kernel's region.

#ifndef PERFSCOPE_BACKENDS_GPU_EVENTS_PROBE_COUNTER_HPP
#define PERFSCOPE_BACKENDS_GPU_EVENTS_PROBE_COUNTER_HPP

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "../call.hpp"
#include "../probe.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

/// One probe's counts in one node.
struct ProbeSums : Attachment {
  const ProbeKind* kind = nullptr;
  const std::string* topic = nullptr;
  SingleWriter<std::uint64_t> counts[ProbeTable::counts];
  SingleWriter<std::uint64_t> resets;
  SingleWriter<bool> was_read;
  SingleWriter<bool> is_behind;  // There has been a launch since.
};

class ProbeMetrics final : public Extension {
 public:
  static constexpr std::string_view id = "probes";

  ProbeMetrics() noexcept : Extension(id) {}

  /// A copy that lasts as long as the nodes do.
  const std::string* keep(const std::string& topic) {
    const std::lock_guard lock(mutex_);
    return &*topics_.insert(topic).first;
  }

  void before_snapshot() override { is_behind_ = false; }

  void add_to_region(Region& region, const Array<Attachment*>& attachments) override {
    for (const Attachment* each : attachments) {
      const auto& sums = *static_cast<const ProbeSums*>(each);
      is_behind_ = is_behind_ || sums.is_behind.load();
      for (unsigned i = 0; i < ProbeTable::counts && sums.was_read.load(); ++i)
        metric_of(region, *sums.topic, sums.kind->counts[i]).value += sums.counts[i].load();
    }
  }

  void add_notes(Profile& profile) override {
    if (is_behind_)
      profile.notes.emplace_back("Some launches are missing from probes' counts; call read().");
  }

  void forget_attachment(Attachment& attachment) noexcept override {
    auto& sums = static_cast<ProbeSums&>(attachment);
    sums.resets.add(1);
    sums.was_read.store(false);
    sums.is_behind.store(false);
    for (SingleWriter<std::uint64_t>& count : sums.counts) count.store(0);
  }

 private:
  static Metric& metric_of(Region& region, const std::string& topic, const char* count) {
    for (Metric& metric : region.metrics) {
      if (metric.topic == topic && metric.name == count) return metric;
    }
    return region.metrics.emplace_back(Metric{topic, count, Unit::count, Merge::sum, 0});
  }

  std::mutex mutex_;
  std::set<std::string> topics_;
  bool is_behind_ = false;  // In the snapshot in progress.
};

/// It converts to its `Probe`, for a launch. `Vendor` has the runtime's calls for device memory.
template <class Vendor, class Probe>
class ProbeCounter {
 public:
  /// `kernel` is the name of the kernel's region. The counters are on the current device.
  ProbeCounter(std::string_view kernel, std::string_view name) : kernel_(kernel) {
    if (recording_thread() == nullptr || (metrics_ = find_extension<ProbeMetrics>()) == nullptr)
      return;
    topic_ = metrics_->keep(concatenate(kind->topic, ' ', name));
    void* memory = nullptr;
    const std::vector<ProbeTable> zeros(most_places);
    const bool is_ready = attempt("counts nothing", [&] {
      Code code = Vendor::runtime().current_device(device_);
      if (code == success) code = Vendor::allocate(memory, bytes);
      if (code == success) code = Vendor::copy(memory, zeros.data(), bytes);
      return code == success ? Vendor::wait() : code;  // The copy may return before it lands.
    });
    if (is_ready) tables_ = static_cast<ProbeTable*>(memory);
  }
  ProbeCounter(const ProbeCounter&) = delete;
  ProbeCounter& operator=(const ProbeCounter&) = delete;

  ~ProbeCounter() {
    if (read()) attempt("was not freed", [this] { return Vendor::release(tables_); });
  }

  /// For a launch from the current scope. It makes no call of the runtime.
  operator Probe() {  // NOLINT(google-explicit-constructor)
    ProbeSums* const sums = tables_ != nullptr ? sums_here() : nullptr;
    if (sums == nullptr) return {};
    const std::lock_guard lock(mutex_);
    sums->is_behind.store(true);
    auto place = std::find_if(places_.begin(), places_.end(), [sums](const Place& each) {
      return each.sums == sums && each.is_current();
    });
    if (place == places_.end()) {
      place = std::find_if(places_.begin(), places_.end(),
                           [](const Place& each) { return each.sums == nullptr; });
    }
    if (place == places_.end()) {
      if (!std::exchange(has_overflowed_, true))
        complain("counts in no more places", concatenate("it has room for ", most_places));
      return {};
    }
    place->sums = sums;
    place->resets = sums->resets.load();
    return {tables_ + (place - places_.begin())};
  }

  /// Waits for the device, and adds what was counted since the last time to the profile. Returns
  /// whether it could.
  bool read() noexcept {
    bool was_read = false;
    if (tables_ != nullptr) without_throwing([&] { was_read = fetch(); });
    return was_read;
  }

 private:
  static constexpr const ProbeKind* kind =
      std::is_same_v<Probe, BranchProbe> ? &branch_kind : &store_kind;
  static constexpr std::size_t most_places = 32;
  static constexpr std::size_t bytes = most_places * sizeof(ProbeTable);

  /// A node that the kernel is launched from, which has a table to itself.
  struct Place {
    /// What was launched before a reset must not be counted after it.
    [[nodiscard]] bool is_current() const {
      return sums != nullptr && sums->resets.load() == resets;
    }

    ProbeSums* sums = nullptr;
    std::uint64_t resets = 0;
    std::uint64_t seen[ProbeTable::counts]{};  // A table is never cleared, as a kernel may use it.
  };

  ProbeSums* sums_here() {
    Thread* const thread = recording_thread();
    if (thread == nullptr) return nullptr;
    // A KernelScope is open by now, and `launch` has yet to open its own.
    Node* node = thread->current.owner_read();
    if (node->type.kind != Kind::kernel || node->name() != kernel_)
      node = find_child(*thread, make_name(kernel_, Kind::kernel));
    if (node == nullptr || node->filtered_out) return nullptr;
    auto* const known = find_attachment<ProbeSums>(
        *node, *metrics_, [this](const ProbeSums& each) { return each.topic == topic_; });
    if (known != nullptr) return known;
    return add_attachment<ProbeSums>(*thread, *node, *metrics_, [this](ProbeSums& added) {
      added.kind = kind;
      added.topic = topic_;
    });
  }

  bool fetch() {
    const std::lock_guard lock(mutex_);
    std::vector<ProbeTable> tables(most_places);
    const bool was_read = attempt("was not read", [&] {
      int current = device_;
      Code code = Vendor::runtime().current_device(current);
      if (code == success && current != device_) code = Vendor::select(device_);
      if (code == success) code = Vendor::wait();
      if (code == success) code = Vendor::copy(tables.data(), tables_, bytes);
      const Code back = current != device_ ? Vendor::select(current) : success;
      return code != success ? code : back;
    });
    for (std::size_t i = 0; was_read && i < most_places; ++i) take(tables[i], places_[i]);
    return was_read;
  }

  static void take(const ProbeTable& table, Place& place) {
    if (!place.is_current()) place.sums = nullptr;
    for (unsigned i = 0; i < ProbeTable::counts; ++i) {
      std::uint64_t total = 0;
      for (const auto& row : table.cells) total += row[i];
      const std::uint64_t added = total - std::exchange(place.seen[i], total);
      if (place.sums != nullptr) place.sums->counts[i].add(added);
    }
    if (place.sums == nullptr) return;
    place.sums->was_read.store(true);
    place.sums->is_behind.store(false);
  }

  /// Leaves the thread's last error as it was. Any call could replace one that is unread.
  template <class Calls>
  bool attempt(const char* otherwise, Calls calls) const noexcept {
    const Runtime& runtime = Vendor::runtime();
    const Code pending = runtime.peek_at_error();
    const Code code = pending != success ? pending : calls();
    if (code == success) return true;
    if (code == unloading) {
      complain(otherwise, "it outlived the GPU runtime");
    } else {
      if (pending == success) static_cast<void>(runtime.take_error());
      complain(otherwise, runtime.error_name(code));
    }
    return false;
  }

  void complain(const char* what, std::string_view cause) const noexcept {
    without_throwing([&] {
      log_line(concatenate("The probe ", detail::quoted(*topic_), ' ', what, ": ", cause, '.'));
    });
  }

  std::string kernel_;
  ProbeMetrics* metrics_ = nullptr;
  const std::string* topic_ = nullptr;
  int device_ = 0;
  ProbeTable* tables_ = nullptr;  // On the device. Null if nothing is counted.
  std::mutex mutex_;
  std::array<Place, most_places> places_;
  bool has_overflowed_ = false;
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
