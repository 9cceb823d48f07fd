// Performance assertions, for any test framework. Each returns a Check.
#ifndef PERFSCOPE_TESTING_HPP
#define PERFSCOPE_TESTING_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <perfscope.hpp>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/testing/profile_checks.hpp>

#ifdef PERFSCOPE_DISABLE
#include <perfscope/detail/testing/disabled.hpp>
#else
#include <perfscope/detail/testing/comparison.hpp>
#endif

#include <perfscope/detail/base/restore_macros.inc>

#endif
