// The report of a profile that has extras. Plugins and the command link it: see src/presenter.cpp.
// Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_FULL_HPP
#define PERFSCOPE_EXPORTERS_FULL_HPP

#include <perfscope/profile/extras.hpp>
#include <perfscope/profile/finding.hpp>

#include "json.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// Shows a profile with all of its topics.
extern const Presenter full_presenter;

/// For JsonProfile::add_keys.
void add_keys_of_extras(JsonProfile& json, const Profile& profile, const Region* region);

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
