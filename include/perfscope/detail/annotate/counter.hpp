// clang warns of __COUNTER__ under -Wpedantic, unless it comes from a system header.

#ifndef PERFSCOPE_DETAIL_ANNOTATE_COUNTER_HPP
#define PERFSCOPE_DETAIL_ANNOTATE_COUNTER_HPP

#ifdef __clang__
#pragma clang system_header
#endif

#define PERFSCOPE_COUNTER __COUNTER__

#endif
