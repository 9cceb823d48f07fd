// The one copy of the full report, for the plugins and the command.
#include <perfscope/analysis/findings/all_rules.hpp>
#include <perfscope/exporters/caliper.hpp>
#include <perfscope/exporters/full.hpp>
#include <perfscope/exporters/full_text.hpp>
#include <perfscope/exporters/full_trace.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

void add_keys_of_extras(JsonProfile& json, const Profile& profile, const Region* region) {
  // What follows from the rest comes first, since it is what people look for.
  const auto add_efficiency = [&json](const std::optional<Useful>& useful) {
    if (useful) json("efficiency", Efficiency(*useful));
  };
  if (region != nullptr) {
    add_efficiency(extras(*region).useful);
    if (const std::optional<double> late = analysis::late_time(profile, *region))
      json("late_ns", detail::as_duration(*late));
    return Fields<RegionExtras>::each(json, extras(*region));
  }
  json("summary", analysis::summary_of(profile), Presence::if_set);
  add_efficiency(extras(profile).useful);
  Fields<RunExtras>::each(json, extras(profile));
}

const Presenter full_presenter{
    &finding::find_with_all_rules,
    [](const Profile& profile, const TextLayout& layout, Text& out) {
      if (!has_all_gpu_work(profile)) return FullTextReport(profile, layout, out).write();
      FullTextReport(with_short_kernel_names(profile), layout, out).write();
    },
    [](const Profile& profile, Stream& out) {
      JsonProfile json(profile, out);
      json.add_keys = &add_keys_of_extras;
      json.write();
    },
    [](const Profile& profile, Stream& out) {
      if (!has_stacks(profile)) return cali::Writer(out).write(profile);
      cali::Writer(out).write(analysis::with_functions_as_regions(profile));
    },
    [](const Profile& profile, Stream& out) { FullTraceWriter(profile, out).write(); }};

}  // namespace detail
PERFSCOPE_END_PRIVATE
