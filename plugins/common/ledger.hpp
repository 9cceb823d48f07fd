// Sums for each node that any thread may add to, from inside the allocator or a system call.
// Nothing here takes a lock or calls an allocator.

#ifndef PERFSCOPE_PLUGINS_COMMON_LEDGER_HPP
#define PERFSCOPE_PLUGINS_COMMON_LEDGER_HPP

#include <atomic>
#include <cstdint>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>

#include "main_thread.hpp"

namespace perfscope::plugin {

using Count = std::atomic<std::uint64_t>;

/// `Sums` must start as zeros, and has `start_afresh`, for a reset or a new measurement.
template <class Sums>
class Ledger {
 public:
  /// Further nodes count as outside any region.
  static constexpr std::uint32_t capacity = 1U << 20U;

  struct Account : Attachment {
    Node* node;  // Null for what is outside any region.
    std::uint32_t next_in_bucket;
    Count stamp;
    Sums sums;
  };

  /// Its pages cost nothing until they are touched. Null when out of memory.
  static Ledger* create() noexcept {
    Arena arena;
    return create_array<Ledger>(arena, 1);
  }

  Account& operator[](std::uint32_t number) noexcept { return accounts_[number]; }
  [[nodiscard]] std::uint32_t number_of(const Account& account) const noexcept {
    return static_cast<std::uint32_t>(&account - accounts_);
  }
  [[nodiscard]] std::uint32_t size() const noexcept {
    return std::min(count_.load() + 1, capacity);
  }

  /// Changes whenever some account may have to start afresh.
  static std::uint64_t changes(const Registry& registry) noexcept {
    return registry.epoch.load() + registry.measurements.load();
  }

  /// Ready to be added to.
  Account& open(Node* node) noexcept {
    Account& account = node != nullptr && !node->is_root() ? find(node) : accounts_[0];
    const std::uint64_t stamp = stamp_of(account);
    if (account.stamp.load() != stamp && account.stamp.exchange(stamp) != stamp)
      account.sums.start_afresh();
    return account;
  }

  /// Calls `visit(account)` for those that belong to the snapshot's top level, and attaches the
  /// others that are not empty to their regions.
  template <class Visit>
  void hand_over(RegionSink& sink, Extension& owner, Visit visit_top) {
    for (std::uint32_t number = 0; number < size(); ++number) {
      Account& account = accounts_[number];
      if ((number > 0 && account.node == nullptr) || account.stamp.load() != stamp_of(account) ||
          account.sums.is_empty())
        continue;
      account.owner = &owner;
      const RegionSink::Id region = sink.region_of(account.node);
      region == 0 ? visit_top(account) : sink.attach(region, account);
    }
  }

 private:
  static std::uint64_t stamp_of(const Account& account) noexcept {
    const Node* const top = account.node != nullptr ? measurement_of(*account.node) : nullptr;
    return module_registry.load()->epoch.load() +
           (top != nullptr ? top->annex.load()->run.load() : 0);
  }

  Account& find(Node* node) noexcept {
    std::atomic<std::uint32_t>& bucket =
        buckets_[mix(reinterpret_cast<std::uintptr_t>(node), 0) % std::size(buckets_)];
    std::uint32_t added = 0;
    for (std::uint32_t first = bucket.load();;) {
      for (std::uint32_t at = first; at != 0; at = accounts_[at].next_in_bucket) {
        if (accounts_[at].node == node) return accounts_[at];
      }
      if (added == 0 && (size() == capacity || (added = ++count_) >= capacity)) return accounts_[0];
      accounts_[added].node = node;
      accounts_[added].next_in_bucket = first;
      if (bucket.compare_exchange_strong(first, added)) return accounts_[added];
    }
  }

  std::atomic<std::uint32_t> count_;
  std::atomic<std::uint32_t> buckets_[1U << 14U];
  Account accounts_[capacity];
};

/// Gathers the `Use` of regions, and makes metrics of it.
template <class Use>
class UseOfRegions {
 public:
  /// Not cleared: a rescue may have stopped an earlier snapshot in the middle of it.
  void begin() noexcept { new (this) UseOfRegions; }

  Use& of(const Region& region) {
    if (by_id_.size() <= region.id) by_id_.resize(region.id + 1);
    return by_id_[region.id];
  }

  /// `add(above, below)` adds a region to its parent, and says whether it is to have metrics.
  template <class Add>
  void finish(Profile& profile, Add add) {
    by_id_.resize(profile.regions.size());
    for (std::size_t id = by_id_.size(); id-- > 0;) {
      Region& region = profile.regions[id];
      if (add(region.parent ? by_id_[*region.parent] : whole, by_id_[id]))
        add_metrics(region, by_id_[id]);
    }
    by_id_ = std::vector<Use>();
  }

  Use whole;

 private:
  std::vector<Use> by_id_;
};

}  // namespace perfscope::plugin

#endif
