/* Caliper's annotations, recorded by perfscope. It includes none of perfscope's C++ headers, so a
 * program keeps its language standard. */

#ifndef PERFSCOPE_COMPAT_CALIPER_CALI_H
#define PERFSCOPE_COMPAT_CALIPER_CALI_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CALI_FLUSH_CLEAR_BUFFERS = 1 };

void cali_init(void);
void cali_flush(int options);
void cali_config_set(const char* key, const char* value);
void cali_config_preset(const char* key, const char* value);

void cali_begin_region(const char* name);
void cali_end_region(const char* name);
void cali_begin_phase(const char* name);
void cali_end_phase(const char* name);
void cali_begin_comm_region(const char* name);
void cali_end_comm_region(const char* name);

/* Only "region", "phase", "loop" and "comm.region" are in Caliper's tree, and so in this one. */
void cali_begin_string_byname(const char* attribute, const char* value);
void cali_begin_int_byname(const char* attribute, int value);
void cali_begin_double_byname(const char* attribute, double value);
void cali_end_byname(const char* attribute);

void cali_set_global_string_byname(const char* key, const char* value);
void cali_set_global_int_byname(const char* key, int value);
void cali_set_global_uint_byname(const char* key, uint64_t value);
void cali_set_global_double_byname(const char* key, double value);

/* For the macros whose end has no name. The call is null if it is not recorded. */
void* perfscope_cali_enter(const char* name);
void perfscope_cali_iterate(void* call);
void perfscope_cali_leave(void* call);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#define CALI_MARK_BEGIN(name) cali_begin_region(name)
#define CALI_MARK_END(name) cali_end_region(name)
#define CALI_MARK_PHASE_BEGIN(name) cali_begin_phase(name)
#define CALI_MARK_PHASE_END(name) cali_end_phase(name)
#define CALI_MARK_COMM_REGION_BEGIN(name) cali_begin_comm_region(name)
#define CALI_MARK_COMM_REGION_END(name) cali_end_comm_region(name)
#define CALI_MARK_FUNCTION_BEGIN CALI_MARK_BEGIN(__func__)
#define CALI_MARK_FUNCTION_END CALI_MARK_END(__func__)

/* No block around it: the statement may declare a variable. */
#define CALI_WRAP_STATEMENT(name, ...) \
  CALI_MARK_BEGIN(name);               \
  __VA_ARGS__;                         \
  CALI_MARK_END(name)

/* A loop is one region. As in Caliper, its begin and each iteration count as a call. */
#define CALI_MARK_LOOP_BEGIN(id, name) void* const perfscope_loop_##id = perfscope_cali_enter(name)
#define CALI_MARK_LOOP_END(id) perfscope_cali_leave(perfscope_loop_##id)
#define CALI_MARK_ITERATION_BEGIN(id, number) \
  ((void)(number), perfscope_cali_iterate(perfscope_loop_##id))
#define CALI_MARK_ITERATION_END(id) ((void)0)

#ifdef __cplusplus

// Programs come to rely on what Caliper's own header brings in.
#include <iostream>
#include <map>
#include <string>

namespace perfscope {

class CaliperScope {
 public:
  explicit CaliperScope(const char* name) : call_(perfscope_cali_enter(name)) {}
  CaliperScope(const CaliperScope&) = delete;
  CaliperScope& operator=(const CaliperScope&) = delete;
  ~CaliperScope() { end(); }

  void iterate() const { perfscope_cali_iterate(call_); }

  void end() {
    perfscope_cali_leave(call_);
    call_ = nullptr;
  }

 private:
  void* call_;
};

}  // namespace perfscope

#ifdef __clang__
#pragma clang system_header  // Or clang 23 warns of __COUNTER__ under -Wpedantic.
#endif

#define PERFSCOPE_CALI_VARIABLE_AS_IS(number) perfscope_cali_scope_##number
#define PERFSCOPE_CALI_VARIABLE(number) PERFSCOPE_CALI_VARIABLE_AS_IS(number)

#define CALI_CXX_MARK_SCOPE(name) \
  const ::perfscope::CaliperScope PERFSCOPE_CALI_VARIABLE(__COUNTER__)(name)
#define CALI_CXX_MARK_FUNCTION CALI_CXX_MARK_SCOPE(__func__)
#define CALI_CXX_MARK_LOOP_BEGIN(id, name) ::perfscope::CaliperScope perfscope_loop_##id(name)
#define CALI_CXX_MARK_LOOP_ITERATION(id, number) \
  (static_cast<void>(number), perfscope_loop_##id.iterate())
#define CALI_CXX_MARK_LOOP_END(id) perfscope_loop_##id.end()

#endif

#endif
