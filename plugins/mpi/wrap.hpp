// Defines MPI_<name> with the parameter types that mpi.h gives PMPI_<name>, so that one list of
// wrappers suits every MPI. A wrong number of parameters does not compile.

#ifndef PERFSCOPE_PLUGINS_MPI_WRAP_HPP
#define PERFSCOPE_PLUGINS_MPI_WRAP_HPP

#include <mpi.h>

#include <tuple>

#include "call.hpp"
#include "common/interpose.hpp"

namespace perfscope::mpi {

template <class... Parameters>
std::tuple<Parameters...> parameters_of(int (*)(Parameters...));

}  // namespace perfscope::mpi

#define PERFSCOPE_EACH_1(item, name) item(name, 0)
#define PERFSCOPE_EACH_2(item, name) PERFSCOPE_EACH_1(item, name), item(name, 1)
#define PERFSCOPE_EACH_3(item, name) PERFSCOPE_EACH_2(item, name), item(name, 2)
#define PERFSCOPE_EACH_4(item, name) PERFSCOPE_EACH_3(item, name), item(name, 3)
#define PERFSCOPE_EACH_5(item, name) PERFSCOPE_EACH_4(item, name), item(name, 4)
#define PERFSCOPE_EACH_6(item, name) PERFSCOPE_EACH_5(item, name), item(name, 5)
#define PERFSCOPE_EACH_7(item, name) PERFSCOPE_EACH_6(item, name), item(name, 6)
#define PERFSCOPE_EACH_8(item, name) PERFSCOPE_EACH_7(item, name), item(name, 7)
#define PERFSCOPE_EACH_9(item, name) PERFSCOPE_EACH_8(item, name), item(name, 8)
#define PERFSCOPE_EACH_10(item, name) PERFSCOPE_EACH_9(item, name), item(name, 9)
#define PERFSCOPE_EACH_11(item, name) PERFSCOPE_EACH_10(item, name), item(name, 10)
#define PERFSCOPE_EACH_12(item, name) PERFSCOPE_EACH_11(item, name), item(name, 11)
#define PERFSCOPE_EACH_13(item, name) PERFSCOPE_EACH_12(item, name), item(name, 12)

#define PERFSCOPE_ARGUMENT(name, index) argument##index
#define PERFSCOPE_PARAMETER(name, index) \
  std::tuple_element_t<index, decltype(perfscope::mpi::parameters_of(&PMPI_##name))> argument##index

#define PERFSCOPE_WRAP(name, parameters, ...)                                                      \
  PERFSCOPE_EXPORT int MPI_##name(PERFSCOPE_EACH_##parameters(PERFSCOPE_PARAMETER, name)) {        \
    using namespace perfscope::mpi;                                                                \
    static constexpr perfscope::detail::ConstantName region{                                       \
        perfscope::detail::make_name("MPI_" #name, perfscope::Kind::mpi)};                         \
    Call call(region, {__builtin_return_address(0), static_cast<void**>(__builtin_dwarf_cfa())});  \
    return __VA_ARGS__(call, &PMPI_##name, PERFSCOPE_EACH_##parameters(PERFSCOPE_ARGUMENT, name)); \
  }

// For a function with a count: MPI 4 adds a form that takes a large one.
#if MPI_VERSION >= 4
#define PERFSCOPE_WRAP_COUNTS(name, ...) \
  PERFSCOPE_WRAP(name, __VA_ARGS__) PERFSCOPE_WRAP(name##_c, __VA_ARGS__)
#else
#define PERFSCOPE_WRAP_COUNTS PERFSCOPE_WRAP
#endif

#endif
