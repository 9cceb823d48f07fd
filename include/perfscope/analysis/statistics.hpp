// Is one thing slower than another? Pure functions of samples, with no clock in them.
#ifndef PERFSCOPE_ANALYSIS_STATISTICS_HPP
#define PERFSCOPE_ANALYSIS_STATISTICS_HPP

#include <perfscope/analysis/statistics/ratio.hpp>
#include <perfscope/analysis/statistics/samples.hpp>
#include <perfscope/analysis/statistics/sequential.hpp>
#include <perfscope/analysis/statistics/verdict.hpp>

#endif
