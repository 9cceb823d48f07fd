// Defines the functions of <caliper/cali.h>.

#include <caliper/cali.h>

#include <perfscope.hpp>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/record/overlap.hpp>
#include <string_view>

#include "channels.hpp"

namespace perfscope::caliper {
namespace {

using detail::TextView;

bool is_in_tree(TextView attribute) noexcept {
  for (const std::string_view nested : {"region", "phase", "loop", "comm.region"}) {
    if (attribute.text == nested) return true;
  }
  return false;
}

template <class Value>
void begin_attribute(TextView attribute, const Value& value) noexcept {
  detail::run_guarded([&] {
    if (is_in_tree(attribute)) return cali_begin_region(concatenate(value).c_str());
    remark(concatenate("The Caliper attribute ", quoted(attribute.text),
                       " is no region, and is not recorded."));
  });
}

void end_attribute(TextView attribute) noexcept {
  detail::Thread* const thread = is_in_tree(attribute) ? detail::this_thread() : nullptr;
  if (thread == nullptr) return;
  const detail::Match match = match_end(*thread, detail::OpenedBy::begin_region);
  if (match.node != nullptr) {
    end_anywhere(*thread, *match.node, nullptr);
  } else if (!match.unrecorded) {
    end_region(attribute);  // Says that nothing was begun.
  }
}

/// Not from inside a region or an OpenMP team within the loop, which would lose their parent.
void start_next_call(detail::Node& loop) noexcept {
  detail::Thread* const thread = detail::recording_thread();
  if (thread == nullptr || thread->current.owner_read() != &loop) return;
  if (thread->openmp_level != nullptr && thread->openmp_level() != loop.team_level) return;
  end_call(*thread, loop);
  begin_call(*thread, &loop);
}

}  // namespace
}  // namespace perfscope::caliper

namespace caliper = perfscope::caliper;
using perfscope::detail::TextView;

void cali_init() { caliper::read_environment_once(); }

void cali_flush(int) {
  cali_init();
  perfscope::flush();
}

void cali_config_set(const char* key, const char* value) {
  perfscope::detail::run_guarded(
      [&] { caliper::set_variable(TextView(key).text, TextView(value).text); });
}
void cali_config_preset(const char* key, const char* value) { cali_config_set(key, value); }

void cali_begin_region(const char* name) {
  cali_init();
  perfscope::begin_region(name);
}
void cali_end_region(const char* name) { perfscope::end_region(name); }
void cali_begin_phase(const char* name) { cali_begin_region(name); }
void cali_end_phase(const char* name) { cali_end_region(name); }
void cali_begin_comm_region(const char* name) { cali_begin_region(name); }
void cali_end_comm_region(const char* name) { cali_end_region(name); }

void cali_begin_string_byname(const char* attribute, const char* value) {
  caliper::begin_attribute(attribute, TextView(value).text);
}
void cali_begin_int_byname(const char* attribute, int value) {
  caliper::begin_attribute(attribute, value);
}
void cali_begin_double_byname(const char* attribute, double value) {
  caliper::begin_attribute(attribute, value);
}
void cali_end_byname(const char* attribute) { caliper::end_attribute(attribute); }

void cali_set_global_string_byname(const char* key, const char* value) {
  perfscope::set_metadata(key, value);
}
void cali_set_global_int_byname(const char* key, int value) { perfscope::set_metadata(key, value); }
void cali_set_global_uint_byname(const char* key, uint64_t value) {
  perfscope::set_metadata(key, value);
}
void cali_set_global_double_byname(const char* key, double value) {
  perfscope::set_metadata(key, value);
}

void* perfscope_cali_enter(const char* name) {
  cali_init();
  return perfscope::detail::enter_by_text(TextView(name).text, perfscope::Kind::host);
}

void perfscope_cali_iterate(void* call) {
  if (call != nullptr) caliper::start_next_call(*static_cast<perfscope::detail::Node*>(call));
}

void perfscope_cali_leave(void* call) {
  if (call != nullptr) leave(*static_cast<perfscope::detail::Node*>(call));
}
