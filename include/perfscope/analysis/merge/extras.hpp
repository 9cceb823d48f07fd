// Merges the topics that plugins record.

#ifndef PERFSCOPE_ANALYSIS_MERGE_EXTRAS_HPP
#define PERFSCOPE_ANALYSIS_MERGE_EXTRAS_HPP

#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/analysis/stacks/frames.hpp>
#include <perfscope/profile/extras.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::merging {

/// Before their regions are merged: it numbers both profiles' functions alike.
inline void combine_extras(Profile& into, Profile& from) {
  if (into.presenter == nullptr) into.presenter = from.presenter;
  if (!has_extras(into) && !has_extras(from)) return;
  analysis::FunctionTable functions;
  functions.take_in(into);
  functions.take_in(from);
  functions.store(into);
  functions.store(from);

  RunExtras& own = edit_extras(into);
  RunExtras& other = edit_extras(from);
  analysis::add_samples(own.sampled, other.sampled);
  own.sampled_by = std::max(own.sampled_by, other.sampled_by);
}

inline void combine_extras(Region& into, Region& from) {
  if (!has_extras(from)) return;
  RegionExtras& own = edit_extras(into);
  RegionExtras& other = edit_extras(from);
  analysis::add_samples(own.sampled, other.sampled);
}

}  // namespace detail::merging
PERFSCOPE_END_PRIVATE

#endif
