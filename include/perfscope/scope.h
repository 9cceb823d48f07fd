// The functions of <perfscope.h>, with no library to link. They record if any module of the process
// has the runtime, and else do nothing.

#ifndef PERFSCOPE_SCOPE_H
#define PERFSCOPE_SCOPE_H

#include <perfscope.h>

#ifndef PERFSCOPE_DISABLE
#include <perfscope/detail/annotate/start_file.h>

// NOLINTBEGIN(modernize-*): this is C.

static inline struct perfscope_text perfscope_sized(const char* data, size_t size) {
  const struct perfscope_text text = {data, size};
  return text;
}

static inline struct perfscope_text perfscope_whole(const char* data) {
  return perfscope_sized(data, data != PERFSCOPE_NULL ? strlen(data) : 0);
}

static inline void perfscope_light_begin_region(const char* name) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime_to_begin();
  if (runtime != PERFSCOPE_NULL) runtime->begin_region(perfscope_whole(name));
}

static inline void perfscope_light_end_region(const char* name) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->end_region(perfscope_whole(name));
}

static inline void perfscope_light_begin_region_n(const char* name, size_t length) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime_to_begin();
  if (runtime != PERFSCOPE_NULL) runtime->begin_region(perfscope_sized(name, length));
}

static inline void perfscope_light_end_region_n(const char* name, size_t length) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->end_region(perfscope_sized(name, length));
}

static inline void perfscope_light_set_metadata_int(const char* key, int64_t value) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->set_int(perfscope_whole(key), value);
}

static inline void perfscope_light_set_metadata_uint(const char* key, uint64_t value) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->set_uint(perfscope_whole(key), value);
}

static inline void perfscope_light_set_metadata_double(const char* key, double value) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->set_double(perfscope_whole(key), value);
}

static inline void perfscope_light_set_metadata_bool(const char* key, bool value) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->set_bool(perfscope_whole(key), value);
}

static inline void perfscope_light_set_metadata_string(const char* key, const char* value) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->set_string(perfscope_whole(key), perfscope_whole(value));
}

static inline void perfscope_light_reset(void) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->reset();
}

static inline bool perfscope_light_flush(void) {
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  return runtime == PERFSCOPE_NULL || runtime->flush();
}

// NOLINTEND(modernize-*)

#define perfscope_begin_region perfscope_light_begin_region
#define perfscope_end_region perfscope_light_end_region
#define perfscope_begin_region_n perfscope_light_begin_region_n
#define perfscope_end_region_n perfscope_light_end_region_n
#define perfscope_set_metadata_int perfscope_light_set_metadata_int
#define perfscope_set_metadata_uint perfscope_light_set_metadata_uint
#define perfscope_set_metadata_double perfscope_light_set_metadata_double
#define perfscope_set_metadata_bool perfscope_light_set_metadata_bool
#define perfscope_set_metadata_string perfscope_light_set_metadata_string
#define perfscope_reset perfscope_light_reset
#define perfscope_flush perfscope_light_flush

#endif

#endif
