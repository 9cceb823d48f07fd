/* perfscope for C. Its regions land in the same tree as C++ scopes. Link perfscope::compiled. */

#ifndef PERFSCOPE_H
#define PERFSCOPE_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef PERFSCOPE_DISABLE

/* The arguments count as used but are not evaluated. */
#define perfscope_begin_region(name) ((void)sizeof(name))
#define perfscope_end_region(name) ((void)sizeof(name))
#define perfscope_begin_region_n(name, length) ((void)sizeof(name), (void)sizeof(length))
#define perfscope_end_region_n perfscope_begin_region_n
#define perfscope_set_metadata_int(key, value) ((void)sizeof(key), (void)sizeof(value))
#define perfscope_set_metadata_uint perfscope_set_metadata_int
#define perfscope_set_metadata_double perfscope_set_metadata_int
#define perfscope_set_metadata_bool perfscope_set_metadata_int
#define perfscope_set_metadata_string perfscope_set_metadata_int
#define perfscope_reset() ((void)0)
#define perfscope_flush() perfscope_nothing_failed()
static inline bool perfscope_nothing_failed(void) { return true; }

#else

#ifdef __cplusplus
extern "C" {
#endif

/** A region ends on the thread that began it, under the same name. The name is copied. */
void perfscope_begin_region(const char* name);
void perfscope_end_region(const char* name);

/** The same, for a name that does not end in a null. */
void perfscope_begin_region_n(const char* name, size_t length);
void perfscope_end_region_n(const char* name, size_t length);

/** Describes the run. A later value replaces an earlier one. */
void perfscope_set_metadata_int(const char* key, int64_t value);
void perfscope_set_metadata_uint(const char* key, uint64_t value);
void perfscope_set_metadata_double(const char* key, double value);
void perfscope_set_metadata_bool(const char* key, bool value);
void perfscope_set_metadata_string(const char* key, const char* value);

/** Forgets what was recorded. Open regions start afresh; metadata stays. */
void perfscope_reset(void);

/** Writes the configured outputs now, as well as at exit. If one fails, says why and is false. */
bool perfscope_flush(void);

#ifdef __cplusplus
}
#endif

#endif
/* NOLINTEND(modernize-*) */

#endif
