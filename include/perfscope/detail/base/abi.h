// The version, the name of the ABI, and the macros that C and C++ share.

#ifndef PERFSCOPE_DETAIL_BASE_ABI_H
#define PERFSCOPE_DETAIL_BASE_ABI_H

#ifdef __cplusplus
#include <cstddef>  // Defines the standard library's own macros, tested below.
#endif

#define PERFSCOPE_VERSION "0.3.0"

// Raise this number in any release that changes the layout of something that modules share.
#define PERFSCOPE_ABI_VERSION v3

// Runtimes share one profile when they agree on this name. They pass standard containers to each
// other, so it depends on the standard library. The light headers pass none, and use any runtime
// with their version.
#if defined(__cplusplus) && defined(_LIBCPP_VERSION)
#define PERFSCOPE_ABI PERFSCOPE_JOIN(PERFSCOPE_ABI_VERSION, _libcxx)
#elif defined(__cplusplus) && defined(_GLIBCXX_DEBUG)
#define PERFSCOPE_ABI PERFSCOPE_JOIN(PERFSCOPE_ABI_VERSION, _debug)
#elif defined(__cplusplus) && defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define PERFSCOPE_ABI PERFSCOPE_JOIN(PERFSCOPE_ABI_VERSION, _cxx98)
#else
#define PERFSCOPE_ABI PERFSCOPE_ABI_VERSION
#endif

#define PERFSCOPE_QUOTE_AS_IS(...) #__VA_ARGS__
#define PERFSCOPE_QUOTE(...) PERFSCOPE_QUOTE_AS_IS(__VA_ARGS__)
#define PERFSCOPE_JOIN_AS_IS(a, b) a##b
#define PERFSCOPE_JOIN(a, b) PERFSCOPE_JOIN_AS_IS(a, b)

// One copy in each executable or shared library, whatever visibility it was built with.
#define PERFSCOPE_PER_MODULE __attribute__((visibility("hidden")))

// For the headers that are both C and C++.
#ifdef __cplusplus
#define PERFSCOPE_C_FUNCTION PERFSCOPE_PER_MODULE inline
#define PERFSCOPE_NULL nullptr
#define PERFSCOPE_CAST(type, pointer) static_cast<type>(pointer)
#else
#define PERFSCOPE_C_FUNCTION __attribute__((unused)) static
#define PERFSCOPE_NULL ((void*)0)
#define PERFSCOPE_CAST(type, pointer) ((type)(pointer))
#endif

#endif
