// What a rule is given: the profile, its regions that could matter, and a way to make a claim.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_INQUIRY_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_INQUIRY_HPP

#include <cstddef>
#include <perfscope/analysis/findings/claim.hpp>
#include <perfscope/analysis/findings/subject.hpp>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/profile/profile.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

class Inquiry {
 public:
  /// Leaving out the regions under `least_share` of the run makes a huge profile cost one pass, and
  /// not one for each rule.
  explicit Inquiry(const Profile& source, double least_share = negligible)
      : profile(source), run(real(source.elapsed)), ranks(greater(1, real(source.merged_ranks))) {
    for (const Device& each : profile.devices) {
      if (device != nullptr && real(each.busy) <= real(device->busy)) continue;
      device = &each;
      device_busy = real(each.busy) / ranks;
    }
    choose_subjects(least_share * run);
  }

  /// `stake` is the elapsed time that mending it would gain. A rule's claims add up to one finding,
  /// which has the argument of the largest.
  void claim(Subject& subject, double stake, const Argument& argument) noexcept {
    if (!(stake >= run * negligible)) return;
    subject.explained += stake;
    ++claim_.regions;
    claim_.stake = lesser(claim_.stake + stake, run);
    if (stake <= largest_) return;
    largest_ = stake;
    claim_.region = subject.region;
    claim_.argument = argument;
  }

  /// For a stake that includes the descendants': the deepest region that explains it is named.
  void claim_inclusive(Subject& subject, double stake, const Argument& argument) noexcept {
    if (subject.explained < stake / 2) claim(subject, stake - subject.explained, argument);
  }

  /// Shows `examine` the regions, children before their parents, and then the whole run.
  Claim& apply(void (*examine)(Inquiry&, Subject&)) {
    claim_ = {};
    largest_ = 0;
    for (Subject* subject = subjects.end(); subject != whole_run;) {
      --subject;
      if (subject->calls > 0) examine(*this, *subject);
      if (subject->parent != nullptr) subject->parent->explained += subject->explained;
      subject->explained = 0;
    }
    return claim_;
  }

  const Profile& profile;
  const double run;
  const double ranks;
  const Device* device = nullptr;  // The busiest.
  double device_busy = 0;          // Its time with any timed call, as a mean over the ranks.
  Array<Subject> subjects;         // The whole run, then regions in the profile's order.
  Subject* whole_run = nullptr;

 private:
  static constexpr double negligible = 1e-3;  // Of the run.

  void choose_subjects(double least_time) {
    const Region* const regions = profile.regions.data();
    const std::size_t count = profile.regions.size();
    Array<std::size_t> storage(count);
    std::size_t* const places = storage.begin();  // Of the regions' subjects; 0 for none.
    std::size_t chosen = 0;
    for (std::size_t id = count; id-- > 0;) {
      const Region& region = regions[id];
      if (places[id] == 0 && !region.device && real(region.host.total) < least_time) continue;
      places[id] = ++chosen;
      if (region.parent) places[*region.parent] = 1;
    }
    subjects.add(chosen + 1);
    whole_run = subjects.begin();
    whole_run->calls = 1;
    whole_run->time = whole_run->wall = run;
    whole_run->own = real(profile.outside);
    whole_run->preempted_share = profile.preempted_share ? *profile.preempted_share : 0;
    chosen = 0;
    for (std::size_t id = 0; id < count; ++id) {
      const Region& region = regions[id];
      if (region.parent && places[*region.parent] == 0) continue;
      Subject& parent = whole_run[region.parent ? places[*region.parent] : 0];
      add_child(region, parent);
      if (places[id] != 0) describe(region, parent, whole_run[places[id] = ++chosen]);
    }
  }

  Claim claim_;
  double largest_ = 0;
};

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
