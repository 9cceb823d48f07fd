// Which region allocated each block, and how much each one holds.
//
// A thread gathers its changes to one account, and settles them when it turns to another or has
// moved far. So most calls write nothing that threads share, and one thread's peaks are still
// exact.

#ifndef PERFSCOPE_PLUGINS_HEAP_ACCOUNTS_HPP
#define PERFSCOPE_PLUGINS_HEAP_ACCOUNTS_HPP

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "common/interpose.hpp"
#include "common/ledger.hpp"

namespace perfscope::heap {

using namespace plugin;
using Bytes = std::atomic<std::int64_t>;

struct Sums {
  void start_afresh() noexcept {
    allocations = bytes = 0;
    peak = live.load();
    at_peak = own_live.load();
  }
  [[nodiscard]] bool is_empty() const noexcept { return allocations == 0 && peak == 0; }

  Count allocations, bytes;
  Bytes own_live;
  Bytes live, peak;  // With the nodes beneath.
  Bytes at_peak;     // `own_live` at the process's peak of the number below.
  Count peak_number;
};

using Account = Ledger<Sums>::Account;

inline Ledger<Sums>* ledger = nullptr;
inline Count peaks_so_far;
inline PERFSCOPE_THREAD_LOCAL bool is_in_snapshot =
    false;  // What it allocates is not the program's.

/// An account that has not changed since the process's latest peak still holds what it held then.
inline std::int64_t held_at_peak(const Sums& sums) noexcept {
  return sums.peak_number == peaks_so_far ? sums.at_peak.load() : sums.own_live.load();
}

inline bool raise(Bytes& peak, std::int64_t level) noexcept {
  for (std::int64_t seen = peak; seen < level;) {
    if (peak.compare_exchange_weak(seen, level)) return true;
  }
  return false;
}

/// The account rose by up to `high`, and ends `change` from where it was.
inline void move_level(Account& account, std::int64_t high, std::int64_t change) noexcept {
  Sums& own = account.sums;
  own.at_peak = held_at_peak(own);
  own.peak_number = peaks_so_far.load();
  const std::int64_t before = own.own_live.fetch_add(change);
  constexpr int deepest = 256;  // Or a deep recursion would take quadratic time.
  Account* at = &account;
  for (int depth = 0; at->node != nullptr; ++depth) {
    raise(at->sums.peak, at->sums.live.fetch_add(change) + high);
    at = &ledger->open(depth < deepest ? at->node->parent : nullptr);
  }
  if (!raise(at->sums.peak, at->sums.live.fetch_add(change) + high)) return;
  own.at_peak = before + high;
  own.peak_number = ++peaks_so_far;
}

/// One thread's changes that are not yet settled.
struct Pending {
  static constexpr std::int64_t furthest = 1 << 16;

  PERFSCOPE_ALWAYS_INLINE void turn_to(Node* current, std::uint64_t changes_now) noexcept {
    if (PERFSCOPE_LIKELY(account != nullptr && current == node && changes_now == changes)) return;
    settle();
    account = &ledger->open(node = current);
    stamp = account->stamp;
    changes = changes_now;
  }

  PERFSCOPE_ALWAYS_INLINE void add(std::size_t size) noexcept {
    ++allocations;
    bytes += size;
    high = std::max(high, change += static_cast<std::int64_t>(size));
    if (PERFSCOPE_UNLIKELY(change > furthest)) settle();
  }

  PERFSCOPE_ALWAYS_INLINE void remove(Account& owner, std::size_t size) noexcept {
    if (PERFSCOPE_LIKELY(&owner == account)) {
      if (PERFSCOPE_UNLIKELY((change -= static_cast<std::int64_t>(size)) < -furthest)) settle();
      return;
    }
    settle();
    move_level(ledger->open(owner.node), 0, -static_cast<std::int64_t>(size));
  }

  PERFSCOPE_OUT_OF_LINE void settle() noexcept {
    if (account == nullptr || (allocations == 0 && change == 0)) return;
    if (ledger->open(account->node).stamp == stamp) {
      account->sums.allocations += allocations;
      account->sums.bytes += bytes;
      move_level(*account, high, change);
    } else {  // They are from before a reset.
      move_level(*account, change, change);
    }
    allocations = bytes = 0;
    change = high = 0;
  }

  Node* node = nullptr;
  Account* account = nullptr;
  std::uint64_t changes = 0, stamp = 0;
  std::uint64_t allocations = 0, bytes = 0;
  std::int64_t change = 0, high = 0;
};

struct HeapThread : Pooled<HeapThread>, Pending {
  static inline PERFSCOPE_THREAD_LOCAL HeapThread* own = nullptr;
};

class HeapExtension final : public Extension {
 public:
  static constexpr std::string_view id = "heap";

  HeapExtension() noexcept : Extension(id) {}

  void before_snapshot() override { is_in_snapshot = true; }

  /// Other threads' changes are read as they are.
  void add_regions(RegionSink& sink) override {
    if (HeapThread::own != nullptr) HeapThread::own->settle();
    uses_.begin();
    for (const HeapThread& each : HeapThread::all()) {
      if (Account* const account = each.account; account != nullptr && account->stamp == each.stamp)
        move_level(*account, each.high, 0);
    }
    ledger->hand_over(sink, *this, [this](const Account& account) { add(uses_.whole, account); });
  }

  void add_to_region(Region& region, const Array<Attachment*>& accounts) override {
    for (const Attachment* each : accounts)
      add(uses_.of(region), *static_cast<const Account*>(each));
  }

  void add_notes(Profile& profile) override {
    uses_.finish(profile, [](HeapUse& above, const HeapUse& below) {
      above.allocations += below.allocations;
      above.bytes += below.bytes;
      return true;
    });
    edit_extras(profile).heap = uses_.whole;
    is_in_snapshot = false;
  }

 private:
  /// The peaks of a region's threads need not coincide, so their sum is an upper bound.
  static void add(HeapUse& use, const Account& account) noexcept {
    const auto amount = [](std::int64_t bytes) {
      return static_cast<std::uint64_t>(std::max<std::int64_t>(bytes, 0));
    };
    std::uint64_t allocations = account.sums.allocations;
    use.bytes += account.sums.bytes;
    for (const HeapThread& each : HeapThread::all()) {
      if (&each == HeapThread::own || each.account != &account || each.stamp != account.stamp)
        continue;
      allocations += each.allocations;
      use.bytes += each.bytes;
    }
    use.allocations += allocations;
    use.self_allocations += allocations;
    use.peak_bytes += amount(account.sums.peak);
    use.at_peak_bytes += amount(held_at_peak(account.sums));
  }

  UseOfRegions<HeapUse> uses_;
};

}  // namespace perfscope::heap

#endif
