// The one copy of the full report, for the plugins and the command.
#include <perfscope/analysis/findings/all_rules.hpp>
#include <perfscope/exporters/caliper.hpp>
#include <perfscope/exporters/full.hpp>
#include <perfscope/exporters/full_text.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

void add_keys_of_extras(JsonProfile& json, const Profile& profile, const Region* region) {
  if (region != nullptr) return Fields<RegionExtras>::each(json, extras(*region));
  Fields<RunExtras>::each(json, extras(profile));
}

const Presenter full_presenter{&finding::find_with_all_rules,
                               [](const Profile& profile, const TextLayout& layout, Text& out) {
                                 FullTextReport(profile, layout, out).write();
                               },
                               [](const Profile& profile, Stream& out) {
                                 JsonProfile json(profile, out);
                                 json.add_keys = &add_keys_of_extras;
                                 json.write();
                               },
                               [](const Profile& profile, Stream& out) {
                                 write_caliper(analysis::with_functions_as_regions(profile), out);
                               }};

}  // namespace detail
PERFSCOPE_END_PRIVATE
