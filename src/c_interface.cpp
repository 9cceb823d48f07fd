// Defines the functions of <perfscope.h>.

#include <perfscope.h>

#include <perfscope.hpp>
#include <string_view>

namespace {

perfscope::detail::TextView sized(const char* name, size_t length) noexcept {
  if (name == nullptr) return name;
  return std::string_view(name, length);
}

}  // namespace

void perfscope_begin_region(const char* name) { perfscope::begin_region(name); }
void perfscope_end_region(const char* name) { perfscope::end_region(name); }

void perfscope_begin_region_n(const char* name, size_t length) {
  perfscope::begin_region(sized(name, length));
}
void perfscope_end_region_n(const char* name, size_t length) {
  perfscope::end_region(sized(name, length));
}

void perfscope_set_metadata_int(const char* key, int64_t value) {
  perfscope::set_metadata(key, value);
}
void perfscope_set_metadata_uint(const char* key, uint64_t value) {
  perfscope::set_metadata(key, value);
}
void perfscope_set_metadata_double(const char* key, double value) {
  perfscope::set_metadata(key, value);
}
void perfscope_set_metadata_bool(const char* key, bool value) {
  perfscope::set_metadata(key, value);
}
void perfscope_set_metadata_string(const char* key, const char* value) {
  perfscope::set_metadata(key, value);
}

void perfscope_reset() { perfscope::reset(); }
bool perfscope_flush() { return static_cast<bool>(perfscope::flush()); }
