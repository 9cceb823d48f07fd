// Finds wasted transfers by their content. -DPERFSCOPE_WITH_VALUES includes it.

#ifndef PERFSCOPE_BACKENDS_GPU_TRANSFER_CONTENT_INSPECTION_HPP
#define PERFSCOPE_BACKENDS_GPU_TRANSFER_CONTENT_INSPECTION_HPP

#include <pthread.h>

#include <cstdint>
#include <memory>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/hindsight.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <perfscope/profile/region_time.hpp>
#include <perfscope/profile/units.hpp>
#include <string_view>

#include "copy.hpp"
#include "history.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::values {

inline void add_counts(Waste& sum, const Waste& more) noexcept {
  sum.inspected_bytes += more.inspected_bytes;
  sum.resent_bytes += more.resent_bytes;
  sum.duplicate_bytes += more.duplicate_bytes;
  sum.returned_bytes += more.returned_bytes;
  sum.constant_bytes += more.constant_bytes;
}

class Inspection final : public Inspector {
 public:
  static constexpr std::string_view id = inspecting_extension;
  /// A flag or a scalar is often the same by chance.
  static constexpr std::uint64_t least_bytes = 64;

  Inspection() noexcept : Inspector(id) {}

  void inspect(Thread& thread, Node& transfer, const Copy& copy) noexcept override {
    if (copy.bytes == 0) return;
    const Tick start = timebase_.now();
    const bool is_readable = copy.content != nullptr && copy.bytes >= least_bytes;
    const Digest digest = is_readable ? digest_of(copy.content, copy.bytes) : Digest{};
    auto* counts = find_attachment<WasteCounts>(transfer, *this);
    if (counts == nullptr)
      counts = add_attachment<WasteCounts>(thread, transfer, *this, [](WasteCounts&) {});
    if (counts == nullptr) return;
    without_throwing([&] {
      const Lock lock(mutex_);
      if (history_ == nullptr) history_ = std::make_unique<History>();
      const bool sends = copy.content == copy.from;
      if (!is_readable || (sends && history_->is_awaited(copy.from, copy.bytes))) {
        counts->has_uninspected = true;
        return history_->overwrite(copy);
      }
      const Cause cause = sends ? history_->send(copy, digest) : history_->fetch(copy, digest);
      if (cause != nullptr) counts->waste.*cause += copy.bytes;
      counts->waste.inspected_bytes += copy.bytes;
    });
    left_out_.add(thread, {start, timebase_.now()}, "(inspecting copies)");
  }

  void release(const void* memory, std::uint64_t bytes) noexcept override {
    const Lock lock(mutex_);
    if (history_ != nullptr) history_->forget(memory, bytes);
  }

  void before_snapshot() override { has_uninspected_ = false; }

  PERFSCOPE_OUT_OF_LINE void add_to_region(Region& region,
                                           const Array<Attachment*>& attachments) override {
    const Lock lock(mutex_);
    for (const Attachment* each : attachments) {
      const WasteCounts& counts = *static_cast<const WasteCounts*>(each);
      has_uninspected_ = has_uninspected_ || counts.has_uninspected;
      if (counts.waste.inspected_bytes == 0) continue;
      add_counts(region.waste ? *region.waste : region.waste.emplace(), counts.waste);
    }
  }

  /// Only now are the regions' device times known.
  PERFSCOPE_OUT_OF_LINE void add_notes(Profile& profile) override {
    for (Region& region : profile.regions) {
      const std::optional<double> rate = per_second(region.bytes, region);
      if (!region.waste || !(rate > 0.0)) continue;
      const double seconds = static_cast<double>(region.waste->bytes()) / *rate;
      region.waste->time = Duration(__builtin_llround(seconds * 1e9));
    }
    if (has_uninspected_) {
      profile.notes.emplace_back(
          "Some copies were not inspected for waste, such as those to pinned memory, within a "
          "device, or of part of a Kokkos view.");
    }
    const Lock lock(mutex_);
    if (history_ == nullptr || !history_->has_overflowed()) return;
    profile.notes.push_back(concatenate("Copies went to more than ", History::max_places,
                                        " places, so some waste may have been missed."));
  }

  PERFSCOPE_OUT_OF_LINE void add_to_process(Profile& profile) override {
    const Duration spent = left_out_.take_out_of(profile, timebase_.rate());
    if (spent == Duration{}) return;
    Text note;
    write_duration(note << "Inspecting copies took ", spent);
    profile.notes.push_back((note << ", which is in the elapsed time but in no region.").take());
  }

  /// The history stays, since the places still hold what they did.
  void forget() noexcept override { left_out_.forget(); }

  void forget_attachment(Attachment& attachment) noexcept override {
    const Lock lock(mutex_);
    auto& counts = static_cast<WasteCounts&>(attachment);
    counts.waste = {};
    counts.has_uninspected = false;
  }

  /// Another thread may have been changing the history, so it is left as it is.
  void after_fork_in_child() noexcept override {
    mutex_ = unlocked_mutex;
    abandoned_ = history_.release();
  }

 private:
  struct WasteCounts : Attachment {
    Waste waste;
    bool has_uninspected = false;
  };

  const Timebase& timebase_ = process_registry()->timebase;
  ToolOverhead left_out_;

  pthread_mutex_t mutex_ =
      unlocked_mutex;  // Also guards the WasteCounts. Hashing is done outside it.
  std::unique_ptr<History> history_;
  const History* abandoned_ = nullptr;  // So that leak checkers see it.
  bool has_uninspected_ = false;        // In the snapshot in progress.
};

inline const bool registered = find_extension<Inspection>() != nullptr;

}  // namespace detail::values
PERFSCOPE_END_PRIVATE

#endif
