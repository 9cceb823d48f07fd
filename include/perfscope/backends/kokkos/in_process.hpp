#include "../../../../backends/kokkos/in_process.hpp"
