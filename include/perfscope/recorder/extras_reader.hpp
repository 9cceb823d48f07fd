// Fills in a region from the extras of its nodes.

#ifndef PERFSCOPE_RECORDER_EXTRAS_READER_HPP
#define PERFSCOPE_RECORDER_EXTRAS_READER_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/recorder/extras.hpp>
#include <perfscope/support/array.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

PERFSCOPE_COLD void fill_work(Region& region, const Array<const Extras*>& extras) noexcept {
  const auto sum = [&extras](Amount amount) {
    std::optional<double> all;
    for (const Extras* each : extras) {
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

PERFSCOPE_COLD void fill_tags(Region& region, const Array<const Extras*>& extras) {
  for (const Extras* each : extras) {
    for (const Tag* tag = each->tags.get(); tag != nullptr; tag = tag->next) {
      add_to_tag(region, tag->key, tag->value);
    }
  }
}

PERFSCOPE_COLD void fill_system(Region& region, const Array<const Extras*>& extras,
                                TickRate in_nanoseconds) noexcept {
  for (const Extras* each : extras) {
    const SystemSums* const sums = each->system.get();
    if (sums == nullptr || sums->calls.get() == 0) continue;
    SystemUse& use = region.system ? *region.system : region.system.emplace();
    use.calls += sums->calls.get();
    use.time += in_nanoseconds(sums->time.get());
    SystemCounts counts{};
    for (std::size_t i = 0; i < SystemCounts::size; ++i) counts.values[i] = sums->counts[i].get();
    counts.add_to(use);
  }
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
