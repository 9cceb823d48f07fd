// perfscope: put scopes in the code and learn where the time goes.
#ifndef PERFSCOPE_HPP
#define PERFSCOPE_HPP

#include <perfscope/config.hpp>
#include <perfscope/profile.hpp>
#include <perfscope/status.hpp>

#ifdef PERFSCOPE_DISABLE
#include <perfscope/disabled.hpp>
#else
#include <perfscope/control.hpp>
#include <perfscope/measure.hpp>
#include <perfscope/scope.hpp>
#ifndef PERFSCOPE_COMPILED
#include <perfscope/implementation.hpp>
#endif
#endif

#endif
