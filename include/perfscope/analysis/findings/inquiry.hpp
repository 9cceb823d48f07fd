// What a rule is given: the profile, its regions that could matter, and a way to make a claim.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_INQUIRY_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_INQUIRY_HPP

#include <cstddef>
#include <perfscope/analysis/findings/claim.hpp>
#include <perfscope/analysis/findings/subject.hpp>
#include <perfscope/profile.hpp>
#include <perfscope/support/array.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::finding {

class Inquiry {
 public:
  PERFSCOPE_COLD explicit Inquiry(const Profile& source)
      : profile(source), run(real(source.elapsed)), ranks(greater(1, real(source.merged_ranks))) {
    for (const Device& each : profile.devices) {
      if (device == nullptr || real(each.busy) > real(device->busy)) device = &each;
    }
    choose_subjects();
  }

  /// `stake` is the elapsed time that mending it would gain. A null subject is the whole run.
  /// A rule's claims add up to one finding, with the argument of the largest.
  PERFSCOPE_COLD void claim(Subject* subject, double stake, const Argument& argument) noexcept {
    if (!(stake > 0)) return;
    if (subject != nullptr) subject->explained += stake;
    ++claim_.regions;
    claim_.stake = lesser(claim_.stake + stake, run);
    if (stake <= largest_) return;
    largest_ = stake;
    claim_.region = subject != nullptr ? subject->region : nullptr;
    claim_.argument = argument;
  }

  /// For a stake that includes the descendants': the deepest region that explains it is named.
  PERFSCOPE_COLD void claim_inclusive(Subject& subject, double stake,
                                      const Argument& argument) noexcept {
    if (subject.explained < stake / 2) claim(&subject, stake - subject.explained, argument);
  }

  /// Shows `examine` every subject, children before their parents, and returns what it claimed.
  PERFSCOPE_COLD Claim& apply(void (*examine)(Inquiry&, Subject&)) {
    claim_ = {};
    largest_ = 0;
    for (Subject* subject = end; subject != begin;) {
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
  Subject* begin = nullptr;
  Subject* end = nullptr;

 private:
  /// Those with at least a thousandth of the run, and their ancestors.
  PERFSCOPE_COLD void choose_subjects() {
    const Region* const regions = profile.regions.data();
    const std::size_t count = profile.regions.size();
    Array<std::size_t> storage(count);
    std::size_t* const places = storage.begin();
    std::size_t chosen = 0;
    for (std::size_t id = count; id-- > 0;) {
      const Region& region = regions[id];
      if (places[id] == 0 && !region.device && real(region.host.total) < run / 1000) continue;
      places[id] = ++chosen;
      if (region.parent) places[*region.parent] = 1;
    }
    begin = end = static_cast<Subject*>(subjects_.extend(chosen * sizeof(Subject)));
    for (std::size_t id = 0; id < count; ++id) {
      if (places[id] == 0) continue;
      Subject& subject = *new (end++) Subject;
      describe(regions[id], subject);
      if (regions[id].parent) subject.parent = begin + (chosen - places[*regions[id].parent]);
    }
  }

  ArrayStorage subjects_;
  Claim claim_;
  double largest_ = 0;
};

}  // namespace detail::finding
PERFSCOPE_END_NAMESPACE

#endif
