// Performance assertions, for any test framework. Each returns a Check.
#ifndef PERFSCOPE_TESTING_HPP
#define PERFSCOPE_TESTING_HPP

#include <perfscope.hpp>
#include <perfscope/testing/check.hpp>
#include <perfscope/testing/subject.hpp>

#ifdef PERFSCOPE_DISABLE
#include <perfscope/testing/disabled.hpp>
#else
#include <perfscope/testing/comparisons.hpp>
#include <perfscope/testing/growth.hpp>
#endif

#endif
