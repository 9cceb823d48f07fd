// Checks on a Profile: that(profile, {"solve", "assemble"}).calls().equals(10).

#ifndef PERFSCOPE_DETAIL_TESTING_PROFILE_CHECKS_HPP
#define PERFSCOPE_DETAIL_TESTING_PROFILE_CHECKS_HPP

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <perfscope/analysis/together.hpp>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/testing/messages.hpp>
#include <perfscope/detail/testing/metrics.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE

/// One number from a profile, ready to be held to a bound. If it was not measured, every check on
/// it fails.
template <class T>
class [[nodiscard]] MetricAssertion {
 public:
  /// `statement` says what the value is, or why there is none. A failure shows `evidence` too.
  MetricAssertion(std::optional<T> value, std::string statement, std::string evidence,
                  std::optional<detail::Bounds<T>> bounds = std::nullopt,
                  bool may_lack_calls = false)
      : value_(value),
        bounds_(bounds),
        may_lack_calls_(may_lack_calls),
        statement_(std::move(statement)),
        evidence_(std::move(evidence)) {
    if (value && !bounds) bounds_ = {*value, *value};
  }

  Check equals(T wanted) const { return judge(wanted, wanted, ""); }
  Check at_most(T bound) const { return judge(std::nullopt, bound, "at most "); }
  Check at_least(T bound) const { return judge(bound, std::nullopt, "at least "); }

  [[nodiscard]] const std::optional<T>& value() const noexcept { return value_; }

 private:
  /// It passes if all that the figure can be is allowed, and fails if none of it is.
  Check judge(std::optional<T> least, std::optional<T> most, const char* relation) const {
    const auto allows = [&](T for_least, T for_most) {
      return (!least || *least <= for_least) && (!most || for_most <= *most);
    };
    const std::string line = detail::concatenate(statement_, "; expected ", relation,
                                                 detail::worded(least ? *least : *most));
    if (bounds_ && may_lack_calls_) return {Verdict::inconclusive, line + "\n\n" + evidence_};
    if (bounds_ && allows(bounds_->low, bounds_->high)) return {Verdict::pass, line};
    const bool may_hold = bounds_ && allows(bounds_->high, bounds_->low);
    return {may_hold ? Verdict::inconclusive : Verdict::fail, line + "\n\n" + evidence_};
  }

  std::optional<T> value_;
  std::optional<detail::Bounds<T>> bounds_;
  bool may_lack_calls_;
  std::string statement_;
  std::string evidence_;
};

/// A region, or a whole profile, that checks are made on. The profile must outlive it.
class [[nodiscard]] RegionAssertion {
 public:
  RegionAssertion(const Profile& profile, const analysis::Names& path, std::optional<Kind> kind)
      : subtree_(profile, path, kind),
        label_(path.empty() ? "the profile" : detail::worded(path)),
        flaw_(detail::flaw_in(subtree_, path, kind)),
        may_lack_calls_(!path.empty() && detail::is_unattributed(profile, path.back())) {}

  // Of the region itself.

  MetricAssertion<std::uint64_t> calls() const {
    return of_region<std::uint64_t>("calls", [](const Region& region) { return region.calls; });
  }

  MetricAssertion<std::int64_t> counter(std::string_view event) const {
    return of_region<std::int64_t>(detail::printable(event), [&](const Region& region) {
      return detail::count_of(subtree_.profile, region, event);
    });
  }

  /// Wall time of all calls; device time for a kernel or transfer on a GPU.
  MetricAssertion<Time> time() const {
    if (subtree_.roots.empty()) return figure<Time>("time", Time(subtree_.profile.elapsed));
    return of_region<Time>("time", [this](const Region& region) {
      return detail::checked_time(subtree_.profile, region);
    });
  }

  MetricAssertion<Time> p50() const { return of_a_call("p50", &Times::p50, 0.5); }
  MetricAssertion<Time> p90() const { return of_a_call("p90", &Times::p90, 0.9); }
  MetricAssertion<Time> p99() const { return of_a_call("p99", &Times::p99, 0.99); }
  MetricAssertion<Time> longest_call() const {
    return of_region<Time>("longest call", [this](const Region& region) {
      return detail::longest_call_of(subtree_.profile, region);
    });
  }

  /// Of its parent's wall time; for work on a GPU, of the device time under its parent.
  MetricAssertion<Percent> share() const {
    const Profile& profile = subtree_.profile;
    const auto read = [&](const Region& region) {
      return detail::share_of_parent(profile, region);
    };
    if (subtree_.roots.size() != 1) return of_region<Percent>("share", read);
    const Region& region = *subtree_.roots[0];
    return figure("share", read(region), detail::parent_of(profile, region));
  }

  // Of the region and all beneath it.

  MetricAssertion<std::uint64_t> kernel_launches() const {
    return sum("kernel launches", Kind::kernel, std::nullopt, &detail::own_gpu_calls);
  }
  MetricAssertion<std::uint64_t> transfers(
      std::optional<Direction> direction = std::nullopt) const {
    return sum("transfers", Kind::transfer, direction, &detail::own_gpu_calls);
  }
  MetricAssertion<std::uint64_t> bytes_transferred(
      std::optional<Direction> direction = std::nullopt) const {
    return sum("bytes transferred", Kind::transfer, direction, [this](const Region& region) {
      return detail::own_bytes(subtree_.profile, region);
    });
  }

  /// Summed over streams. `kind` leaves only the kernels, or the transfers.
  MetricAssertion<Time> device_time(std::optional<Kind> kind = std::nullopt) const {
    return of_gpu_work(detail::concatenate(kind ? to_string(*kind) : "device", " time"),
                       detail::time_on_devices(subtree_, kind));
  }

  // These need perfscope::heap.
  MetricAssertion<std::uint64_t> allocations() const {
    return of_heap("allocations", &detail::HeapUse::allocations);
  }
  MetricAssertion<std::uint64_t> bytes_allocated() const {
    return of_heap("bytes allocated", &detail::HeapUse::bytes);
  }

  /// The least of any launch.
  MetricAssertion<Percent> occupancy() const {
    return of_gpu_work("least occupancy", detail::least_occupancy(subtree_));
  }

 private:
  template <class T>
  MetricAssertion<T> figure(const std::string& name, detail::Measured<T> measured,
                            const analysis::Subtree& shown, bool sums_gpu_work = false) const {
    if (flaw_) measured = *flaw_;
    std::string found = measured.value ? (measured.is_estimate ? "an estimated " : "") +
                                             detail::worded(*measured.value)
                                       : "not measured, as " + measured.unknown.reason;
    if (measured.bounds) {
      found += detail::concatenate(" (between ", detail::worded(measured.bounds->low), " and ",
                                   detail::worded(measured.bounds->high), ')');
    }
    const bool may_lack_calls =
        measured.value &&
        (may_lack_calls_ || (sums_gpu_work && subtree_.profile.has_unattributed_gpu_work));
    if (may_lack_calls) found += detail::concatenate(", but ", detail::unattributed_calls);
    return {measured.value, detail::concatenate(name, " of ", label_, ": ", found),
            detail::short_report(shown.excerpt()), measured.bounds, may_lack_calls};
  }

  template <class T>
  MetricAssertion<T> figure(const std::string& name, const detail::Measured<T>& measured) const {
    return figure(name, measured, subtree_);
  }

  template <class T>
  MetricAssertion<T> of_gpu_work(const std::string& name,
                                 const detail::Measured<T>& measured) const {
    return figure(name, measured, subtree_, true);
  }

  template <class T, class Read>
  MetricAssertion<T> of_region(const std::string& name, Read read) const {
    if (subtree_.roots.size() == 1) return figure<T>(name, read(*subtree_.roots[0]));
    return figure<T>(
        name, detail::Unknown(subtree_.roots.empty()
                                  ? "it takes the path of a region"
                                  : "regions of several kinds or directions have that path"));
  }

  MetricAssertion<Time> of_a_call(const char* name, std::optional<Duration> Times::*statistic,
                                  double fraction) const {
    return of_region<Time>(name, [statistic, fraction](const Region& region) {
      return detail::percentile_of(region, statistic, fraction);
    });
  }

  MetricAssertion<std::uint64_t> of_heap(const char* name,
                                         std::uint64_t detail::HeapUse::*member) const {
    const auto read =
        [member](const std::optional<detail::HeapUse>& use) -> detail::Measured<std::uint64_t> {
      if (use) return *use.*member;
      return detail::Unknown(
          "the heap was not followed (link perfscope::heap, or use `perfscope run --heap`)");
    };
    if (subtree_.roots.empty()) return figure(name, read(detail::extras(subtree_.profile).heap));
    return of_region<std::uint64_t>(
        name, [&](const Region& region) { return read(detail::use_of<detail::HeapUse>(region)); });
  }

  template <class Member>
  MetricAssertion<std::uint64_t> sum(std::string name, Kind kind,
                                     std::optional<Direction> direction, Member amount) const {
    if (direction) name += ' ' + detail::in_words(*direction);
    return of_gpu_work(name, detail::sum_of_gpu_calls(subtree_, kind, direction, amount));
  }

  analysis::Subtree subtree_;
  std::string label_;
  std::optional<detail::Unknown> flaw_;
  bool may_lack_calls_;
};

/// The region at `path`, or with no path the whole profile.
inline RegionAssertion that(const Profile& profile,
                            std::initializer_list<std::string_view> path = {},
                            std::optional<Kind> kind = std::nullopt) {
  return {profile, path, kind};
}
void that(const Profile&&, std::initializer_list<std::string_view> = {},
          std::optional<Kind> = {}) = delete;

PERFSCOPE_END_NAMESPACE

#endif
