// Merges the topics that plugins record.

#ifndef PERFSCOPE_ANALYSIS_MERGE_EXTRAS_HPP
#define PERFSCOPE_ANALYSIS_MERGE_EXTRAS_HPP

#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/analysis/stacks/frames.hpp>
#include <perfscope/profile/extras.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::merging {

inline constexpr auto size_class = [](const auto& each) { return each.bytes; };

inline constexpr auto site_key = [](const CallSite& site) {
  return std::tie(site.place, site.module, site.build_id, site.offset);
};

inline void combine(Messages& into, Messages& from) {
  unite(into.sites, from.sites, site_key, combine_fields);
  unite(into.sizes, from.sizes, size_class, combine_fields);
  unite(into.calls_by_size, from.calls_by_size, size_class, combine_fields);
}

/// Hosts are pinned alike as a rule, so a job keeps only the first few in the alphabet.
inline void combine(std::vector<Pinning>& into, std::vector<Pinning>& from) {
  constexpr std::size_t most_hosts = 8;
  unite(
      into, from, [](const Pinning& each) { return std::tie(each.host, each.cores); },
      combine_fields);
  for (std::size_t i = 1, hosts = 1; i < into.size(); ++i) {
    if (into[i].host != into[i - 1].host && ++hosts > most_hosts) into.resize(i);
  }
}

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
  either(own.main_thread, other.main_thread, combine_fields);
  either(own.useful, other.useful, combine_fields);
  either(own.heap, other.heap, combine_fields);
  either(own.io, other.io, combine_fields);
  combine(own.pinning, other.pinning);
  unite(
      own.traffic, other.traffic, [](const Traffic& each) { return std::tie(each.from, each.to); },
      combine_fields);
  unite(own.single_messages, other.single_messages, size_class, combine_fields);
  own.traced_messages.clear();
}

inline void combine_extras(Region& into, Region& from) {
  if (!has_extras(from)) return;
  RegionExtras& own = edit_extras(into);
  RegionExtras& other = edit_extras(from);
  analysis::add_samples(own.sampled, other.sampled);
  either(own.useful, other.useful, combine_fields);
  either(own.messages, other.messages, [](Messages& a, Messages& b) { combine(a, b); });
}

}  // namespace detail::merging
PERFSCOPE_END_PRIVATE

#endif
