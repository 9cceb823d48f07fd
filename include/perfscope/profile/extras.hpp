// The topics that only plugins record, and that the default header therefore has no code for.
// Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_PROFILE_EXTRAS_HPP
#define PERFSCOPE_PROFILE_EXTRAS_HPP

#include <optional>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/topics/efficiency.hpp>
#include <perfscope/profile/topics/messages.hpp>
#include <perfscope/profile/topics/resources.hpp>
#include <perfscope/profile/topics/stacks.hpp>
#include <perfscope/profile/topics/summary.hpp>
#include <string>
#include <type_traits>
#include <vector>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

struct RegionExtras {
  std::optional<Sampled> sampled;
  std::optional<Useful> useful;
  std::optional<Messages> messages;
  std::vector<Duration> busy_by_thread;  ///< Of a team, until the snapshot has worked out `useful`.
};

struct RunExtras {
  std::vector<Function> functions;  ///< Of all frames, sorted.
  std::optional<Sampled> sampled;   ///< Outside any region.
  std::string sampled_by;           ///< "perf events" or "timers".

  std::optional<TimeSplit> main_thread;  ///< Summed over ranks.
  std::optional<Useful> useful;
  std::vector<Pinning> pinning;  ///< On the first few hosts.
  std::optional<HeapUse> heap;
  std::optional<IoUse> io;

  std::vector<Traffic> traffic;
  std::vector<CallsOfSize> single_messages;    ///< Of all blocking sends and receives.
  std::vector<TracedMessage> traced_messages;  ///< By track and time. Only a trace holds them.
};

template <>
struct Fields<RegionExtras> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... extras) {
    visit("useful", extras.useful..., Presence::if_set);
    visit("messages", extras.messages..., Presence::if_set);
    visit("sampled", extras.sampled..., Presence::if_set);
  }
};

template <>
struct Fields<RunExtras> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... extras) {
    visit("main_thread", extras.main_thread..., Presence::if_set);
    visit("useful", extras.useful..., Presence::if_set);
    visit("pinning", extras.pinning..., Presence::if_set);
    visit("heap", extras.heap..., Presence::if_set);
    visit("io", extras.io..., Presence::if_set);
    visit("traffic", extras.traffic..., Presence::if_set);
    visit("single_messages", extras.single_messages..., Presence::if_set);
    visit("sampled_by", extras.sampled_by..., Presence::if_set);
    visit("functions", extras.functions..., Presence::if_set);
    visit("sampled", extras.sampled..., Presence::if_set);
  }
};

template <class Owner>
using ExtrasOf = std::conditional_t<std::is_same_v<Owner, Region>, RegionExtras, RunExtras>;

template <class Owner>
struct HeldExtras final : Extras::Content {
  // NOLINTNEXTLINE(portability-template-virtual-member-function)
  [[nodiscard]] Content* copy() const override { return new HeldExtras(*this); }

  ExtrasOf<Owner> value;
};

/// Those of a Region or a Profile. They are blank if it has none.
template <class Owner>
const ExtrasOf<Owner>& extras(const Owner& owner) noexcept {
  static const ExtrasOf<Owner>* const blank = new (std::nothrow) ExtrasOf<Owner>;  // Outlives exit.
  const auto* const held = static_cast<const HeldExtras<Owner>*>(owner.extras.content);
  return held != nullptr ? held->value : *blank;
}

template <class Owner>
bool has_extras(const Owner& owner) noexcept {
  return owner.extras.content != nullptr;
}

template <class Owner>
ExtrasOf<Owner>& edit_extras(Owner& owner) {
  if (!has_extras(owner)) owner.extras.content = new HeldExtras<Owner>;
  return static_cast<HeldExtras<Owner>*>(owner.extras.content)->value;
}

/// Those of a region, or with null those outside any. Null if there are none.
inline const Sampled* sampled_in(const Profile& profile, const Region* region) noexcept {
  const std::optional<Sampled>& sampled =
      region != nullptr ? extras(*region).sampled : extras(profile).sampled;
  return sampled ? &*sampled : nullptr;
}

/// Calls `visit(region, sampled)` for each place that has samples. Outside any, `region` is null.
template <class AnyProfile, class Visit>
void for_each_sampled(AnyProfile& profile, Visit visit) {
  const auto visit_one = [&visit](auto& owner, const Region* region) {
    if (!extras(owner).sampled) return;
    if constexpr (std::is_const_v<AnyProfile>) {
      visit(region, *extras(owner).sampled);
    } else {
      visit(region, *edit_extras(owner).sampled);
    }
  };
  visit_one(profile, nullptr);
  for (auto& region : profile.regions) visit_one(region, &region);
}

/// Whether each frame has a function, and follows its parent depth first.
inline bool has_sound_stacks(const Profile& profile) {
  bool is_sound = true;
  for_each_sampled(profile, [&](const Region*, const Sampled& sampled) {
    std::vector<std::size_t> open;
    for (const Frame& frame : sampled.frames) {
      while (!open.empty() && open.back() != frame.parent) open.pop_back();
      is_sound = is_sound && frame.function < extras(profile).functions.size() &&
                 open.empty() == !frame.parent;
      open.push_back(static_cast<std::size_t>(&frame - sampled.frames.data()));
    }
  });
  return is_sound;
}

inline bool has_stacks(const Profile& profile) noexcept {
  return extras(profile).sampled.has_value();
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
