// Checks on a Profile: that(profile, {"solve", "assemble"}).calls().equals(10).

#ifndef PERFSCOPE_DETAIL_TESTING_SUBJECT_HPP
#define PERFSCOPE_DETAIL_TESTING_SUBJECT_HPP

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <perfscope/detail/testing/figure.hpp>
#include <perfscope/detail/testing/gpu_readings.hpp>
#include <perfscope/detail/testing/reading.hpp>
#include <perfscope/detail/testing/region_readings.hpp>
#include <perfscope/detail/testing/selection.hpp>
#include <perfscope/detail/testing/terms.hpp>
#include <perfscope/detail/testing/wording.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE

/// A region, or a whole profile, that checks are made on. The profile must outlive it.
class [[nodiscard]] Subject {
 public:
  explicit Subject(detail::Selection selection) : selection_(std::move(selection)) {}

  // Of the region itself.

  Figure<std::uint64_t> calls() const {
    return of_region<std::uint64_t>("calls", [](const Region& region) { return region.calls; });
  }

  Figure<std::int64_t> counter(std::string_view event) const {
    return of_region<std::int64_t>(detail::printable(event), [&](const Region& region) {
      return detail::count_of(selection_.profile, region, event);
    });
  }

  /// Wall time of all calls; device time for a kernel or transfer on a GPU.
  Figure<Time> time() const {
    if (selection_.roots.empty()) return figure<Time>("time", Time(selection_.profile.elapsed));
    return of_region<Time>("time", detail::time_of);
  }

  Figure<Time> p50() const { return of_a_call("p50", &Times::p50); }
  Figure<Time> p90() const { return of_a_call("p90", &Times::p90); }
  Figure<Time> p99() const { return of_a_call("p99", &Times::p99); }
  Figure<Time> longest_call() const { return of_a_call("longest call", &Times::max); }

  /// Of its parent's wall time; for work on a GPU, of the device time under its parent.
  Figure<Percent> share() const {
    const Profile& profile = selection_.profile;
    const auto read = [&](const Region& region) {
      return detail::share_of_parent(profile, region);
    };
    if (selection_.roots.size() != 1) return of_region<Percent>("share", read);
    const Region& region = *selection_.roots[0];
    return figure("share", read(region), detail::parent_of(profile, region));
  }

  // Of the region and all beneath it.

  Figure<std::uint64_t> kernel_launches() const {
    return sum("kernel launches", Kind::kernel, std::nullopt, &detail::own_gpu_calls);
  }
  Figure<std::uint64_t> transfers(std::optional<Direction> direction = std::nullopt) const {
    return sum("transfers", Kind::transfer, direction, &detail::own_gpu_calls);
  }
  Figure<std::uint64_t> bytes_transferred(std::optional<Direction> direction = std::nullopt) const {
    return sum("bytes transferred", Kind::transfer, direction, [this](const Region& region) {
      return detail::own_bytes(selection_.profile, region);
    });
  }

  /// Summed over streams. `kind` leaves only the kernels, or the transfers.
  Figure<Time> device_time(std::optional<Kind> kind = std::nullopt) const {
    return figure(detail::concatenate(kind ? to_string(*kind) : "device", " time"),
                  detail::time_on_devices(selection_, kind));
  }

  /// The least of any launch.
  Figure<Percent> occupancy() const {
    return figure("least occupancy", detail::least_occupancy(selection_));
  }

 private:
  template <class T>
  Figure<T> figure(const std::string& name, detail::Reading<T> reading,
                   const detail::Selection& shown) const {
    if (!selection_.problem.empty()) reading = detail::Unknown(selection_.problem);
    const std::string found = reading.value ? (reading.is_estimate ? "an estimated " : "") +
                                                  detail::worded(*reading.value)
                                            : "not measured, as " + reading.unknown.reason;
    return {reading.value, detail::concatenate(name, " of ", selection_.label, ": ", found),
            detail::short_report(shown.excerpt())};
  }

  template <class T>
  Figure<T> figure(const std::string& name, const detail::Reading<T>& reading) const {
    return figure(name, reading, selection_);
  }

  template <class T, class Read>
  Figure<T> of_region(const std::string& name, Read read) const {
    if (selection_.roots.size() == 1) return figure<T>(name, read(*selection_.roots[0]));
    return figure<T>(
        name, detail::Unknown(selection_.roots.empty()
                                  ? "it takes the path of a region"
                                  : "regions of several kinds or directions have that path"));
  }

  template <class Member>
  Figure<Time> of_a_call(const char* name, Member statistic) const {
    return of_region<Time>(name, [statistic](const Region& region) {
      return detail::time_of_a_call(region, statistic);
    });
  }

  template <class Member>
  Figure<std::uint64_t> sum(std::string name, Kind kind, std::optional<Direction> direction,
                            Member amount) const {
    if (direction) name += ' ' + detail::in_words(*direction);
    return figure(name, detail::sum_of_gpu_calls(selection_, kind, direction, amount));
  }

  detail::Selection selection_;
};

/// The region at `path`, or with no path the whole profile.
inline Subject that(const Profile& profile, std::initializer_list<std::string_view> path = {},
                    std::optional<Kind> kind = std::nullopt) {
  return Subject({profile, path, kind});
}
void that(const Profile&&, std::initializer_list<std::string_view> = {},
          std::optional<Kind> = {}) = delete;

PERFSCOPE_END_NAMESPACE

#endif
