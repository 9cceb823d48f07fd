// Defines the functions of <caliper/cali.h>.

#include <caliper/cali.h>

#include <perfscope.hpp>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/process/adiak.hpp>
#include <perfscope/detail/record/overlap.hpp>
#include <string_view>
#include <type_traits>

#include "attributes.hpp"
#include "channels.hpp"
#include "columns.hpp"
#include "mpi.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace caliper {
namespace {

using detail::TextView;

/// Not from inside a region or an OpenMP team within the loop, which would lose their parent.
void start_next_call(detail::Node& loop) noexcept {
  detail::Thread* const thread = detail::recording_thread();
  if (thread == nullptr || thread->current.owner_read() != &loop) return;
  if (thread->openmp_level != nullptr && thread->openmp_level() != loop.team_level) return;
  end_call(*thread, loop);
  begin_call(*thread, &loop);
}

/// For each nested attribute, how many values this thread has open. Higher ids share a count.
thread_local unsigned open_values[64];

unsigned& open_values_of(cali_id_t id) noexcept { return open_values[id % std::size(open_values)]; }

void begin_iteration(std::string_view loop) noexcept {
  detail::Thread* const thread = detail::recording_thread();
  if (thread != nullptr && thread->current.owner_read()->name() == loop)
    start_next_call(*thread->current.owner_read());
}

void begin_region_for(const cali_variant_t& value) {
  visit_value(value, [](auto held) {
    if constexpr (std::is_same_v<decltype(held), std::string_view>) {
      begin_region(held);
    } else if constexpr (std::is_same_v<decltype(held), bool>) {
      begin_region(held ? "true" : "false");
    } else {
      begin_region(concatenate(held));
    }
  });
}

void begin_attribute(cali_id_t id, const cali_variant_t& value) {
  const Attribute* const attribute = Attributes::at(id);
  if (attribute == nullptr) return remark("A Caliper attribute that does not exist is ignored.");
  const std::string_view name = attribute->name;
  if (attribute->has(CALI_ATTR_GLOBAL)) {
    visit_value(value, [name](auto held) { set_metadata(name, held); });
  } else if (attribute->has(CALI_ATTR_NESTED)) {
    begin_region_for(value);
    ++open_values_of(id);
  } else if (name.substr(0, iteration_prefix.size()) == iteration_prefix) {
    begin_iteration(name.substr(iteration_prefix.size()));
  } else if (attribute->has(CALI_ATTR_AGGREGATABLE) && value.type != CALI_TYPE_STRING) {
    visit_value(value, [attribute](auto held) {
      if constexpr (std::is_arithmetic_v<decltype(held)>)
        Columns::set(*attribute, static_cast<double>(held));
    });
  } else {
    attribute->mention("is no region, and is not recorded");
  }
}

void end_attribute(cali_id_t id) noexcept {
  const Attribute* const attribute = Attributes::at(id);
  if (attribute == nullptr || attribute->has(CALI_ATTR_GLOBAL)) return;
  if (!attribute->has(CALI_ATTR_NESTED)) return attribute->count.store(0);
  if (open_values_of(id) > 0) --open_values_of(id);
  detail::Thread* const thread = detail::this_thread();
  if (thread == nullptr) return;
  const detail::Match match = match_end(*thread, detail::OpenedBy::begin_region);
  if (match.node != nullptr) {
    end_anywhere(*thread, *match.node, nullptr);
  } else if (!match.unrecorded) {
    end_region(attribute->name);  // Says that nothing was begun.
  }
}

void begin_value(cali_id_t id, const cali::Variant& value) noexcept {
  perfscope_cali_begin(id, &value.c_variant());
}

void set_value(cali_id_t id, const cali::Variant& value) noexcept {
  perfscope_cali_set(id, &value.c_variant());
}

cali_id_t by_name(const char* name, cali_attr_type type) noexcept {
  return cali_create_attribute(name, type, CALI_ATTR_DEFAULT);
}

[[maybe_unused]] const bool has_joined = detail::run_guarded([] {
  const detail::KeepErrno keep_errno;
  if (detail::is_disabled_by_environment()) return;
  detail::find_extension<detail::Adiak>();
  if (Mpi* const mpi = detail::find_extension<Mpi>()) mpi->join();
});

}  // namespace
}  // namespace caliper
PERFSCOPE_END_PRIVATE

namespace caliper = perfscope::caliper;
using perfscope::detail::TextView;

void cali_init() { caliper::read_environment_once(); }
int cali_is_initialized() { return caliper::has_read_environment.load() ? 1 : 0; }
const char* cali_caliper_version() { return CALIPER_VERSION; }

void cali_flush(int) {
  cali_init();
  perfscope::detail::Adiak::read_now();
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

cali_id_t cali_create_attribute(const char* name, cali_attr_type type, int properties) {
  cali_id_t id = CALI_INV_ID;
  perfscope::detail::run_guarded(
      [&] { id = caliper::Attributes::find_or_add(TextView(name).text, type, properties); });
  return id;
}

cali_id_t cali_find_attribute(const char* name) {
  return caliper::Attributes::find(TextView(name).text);
}

cali_id_t cali_make_loop_iteration_attribute(const char* loop) {
  cali_id_t id = CALI_INV_ID;
  perfscope::detail::run_guarded([&] {
    id = caliper::Attributes::find_or_add(
        caliper::concatenate(caliper::iteration_prefix, TextView(loop).text), CALI_TYPE_INT,
        CALI_ATTR_ASVALUE);
  });
  return id;
}

const char* cali_attribute_name(cali_id_t attribute) {
  const caliper::Attribute* const found = caliper::Attributes::at(attribute);
  return found != nullptr ? found->name : nullptr;
}

cali_attr_type cali_attribute_type(cali_id_t attribute) {
  const caliper::Attribute* const found = caliper::Attributes::at(attribute);
  return found != nullptr ? found->type : CALI_TYPE_INV;
}

int cali_attribute_properties(cali_id_t attribute) {
  const caliper::Attribute* const found = caliper::Attributes::at(attribute);
  return found != nullptr ? found->properties : CALI_ATTR_DEFAULT;
}

void perfscope_cali_begin(cali_id_t attribute, const cali_variant_t* value) {
  cali_init();
  perfscope::detail::run_guarded([&] { caliper::begin_attribute(attribute, *value); });
}

void perfscope_cali_set(cali_id_t attribute, const cali_variant_t* value) {
  if (caliper::open_values_of(attribute) > 0) cali_end(attribute);
  perfscope_cali_begin(attribute, value);
}

void cali_begin(cali_id_t attribute) { caliper::begin_value(attribute, true); }
void cali_begin_string(cali_id_t attribute, const char* value) {
  caliper::begin_value(attribute, value);
}
void cali_begin_int(cali_id_t attribute, int value) { caliper::begin_value(attribute, value); }
void cali_begin_double(cali_id_t attribute, double value) {
  caliper::begin_value(attribute, value);
}
void cali_set_string(cali_id_t attribute, const char* value) {
  caliper::set_value(attribute, value);
}
void cali_set_int(cali_id_t attribute, int value) { caliper::set_value(attribute, value); }
void cali_set_double(cali_id_t attribute, double value) { caliper::set_value(attribute, value); }
void cali_end(cali_id_t attribute) { caliper::end_attribute(attribute); }

void cali_begin_byname(const char* attribute) {
  cali_begin(caliper::by_name(attribute, CALI_TYPE_BOOL));
}
void cali_begin_string_byname(const char* attribute, const char* value) {
  cali_begin_string(caliper::by_name(attribute, CALI_TYPE_STRING), value);
}
void cali_begin_int_byname(const char* attribute, int value) {
  cali_begin_int(caliper::by_name(attribute, CALI_TYPE_INT), value);
}
void cali_begin_double_byname(const char* attribute, double value) {
  cali_begin_double(caliper::by_name(attribute, CALI_TYPE_DOUBLE), value);
}
void cali_set_string_byname(const char* attribute, const char* value) {
  cali_set_string(caliper::by_name(attribute, CALI_TYPE_STRING), value);
}
void cali_set_int_byname(const char* attribute, int value) {
  cali_set_int(caliper::by_name(attribute, CALI_TYPE_INT), value);
}
void cali_set_double_byname(const char* attribute, double value) {
  cali_set_double(caliper::by_name(attribute, CALI_TYPE_DOUBLE), value);
}
void cali_end_byname(const char* attribute) { cali_end(cali_find_attribute(attribute)); }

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
