#include "../../../../backends/kokkos/hooks.hpp"
