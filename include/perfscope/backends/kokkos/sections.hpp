#include "../../../../backends/kokkos/sections.hpp"
