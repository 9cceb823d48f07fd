// Gives a macro's variable a unique name, without clang's warning of __COUNTER__ under -Wpedantic.

#ifndef PERFSCOPE_DETAIL_ANNOTATE_COUNTER_HPP
#define PERFSCOPE_DETAIL_ANNOTATE_COUNTER_HPP

#include <perfscope/detail/base/abi.h>

// clang-format off
#if defined(__clang__) && __clang_major__ >= 22
#define PERFSCOPE_ALLOW_COUNTER \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"")
#define PERFSCOPE_END_ALLOW_COUNTER _Pragma("clang diagnostic pop")
#else
#define PERFSCOPE_ALLOW_COUNTER
#define PERFSCOPE_END_ALLOW_COUNTER
#endif
// clang-format on

// Those pragmas come too late in another macro's argument. From clang 23 on, this one covers that.
#ifdef __clang__
#pragma clang system_header
#endif

#define PERFSCOPE_VARIABLE PERFSCOPE_JOIN(perfscope_scope_, __COUNTER__)

#endif
