// Fills in a region from the extras of its nodes.

#ifndef PERFSCOPE_DETAIL_SNAPSHOT_ANNEX_READER_HPP
#define PERFSCOPE_DETAIL_SNAPSHOT_ANNEX_READER_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/profile/labels.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void fill_work(Region& region, const Array<const NodeAnnex*>& annex) noexcept {
  const auto sum = [&annex](Amount amount) {
    std::optional<double> all;
    for (const NodeAnnex* each : annex) {
      if (const std::optional<double> own = each->work.get(amount)) all = all.value_or(0) + *own;
    }
    return all;
  };
  const auto whole = [](std::optional<double> real) -> std::optional<std::uint64_t> {
    if (!real || *real >= 0x1p64) return std::nullopt;
    return static_cast<std::uint64_t>(__builtin_round(*real));
  };
  region.flops = sum(Amount::flops);
  region.bytes = whole(sum(Amount::bytes));
  region.items = whole(sum(Amount::items));
}

inline void fill_tags(Region& region, const Array<const NodeAnnex*>& annex) {
  for (const NodeAnnex* each : annex) {
    for (const Tag* tag = each->tags.load(); tag != nullptr; tag = tag->next) {
      add_to_tag(region, tag->key, tag->value);
    }
  }
}

inline void fill_system(Region& region, const Array<const NodeAnnex*>& annex,
                        TickRate in_nanoseconds) noexcept {
  for (const NodeAnnex* each : annex) {
    const RusageSums* const sums = each->system.load();
    if (sums == nullptr || sums->calls.load() == 0) continue;
    SystemUse& use = region.system ? *region.system : region.system.emplace();
    use.calls += sums->calls.load();
    use.time += in_nanoseconds(sums->time.load());
    SystemCounts counts{};
    for (std::size_t i = 0; i < SystemCounts::size; ++i) counts.values[i] = sums->counts[i].load();
    counts.add_to(use);
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
