// perfscope: put scopes in the code and learn where the time goes.

#ifndef PERFSCOPE_HPP
#define PERFSCOPE_HPP

#include <perfscope/core.hpp>

#if defined(__CUDACC__)
#include <perfscope/cuda.hpp>
#elif defined(__HIPCC__)
#include <perfscope/hip.hpp>
#endif

#endif
