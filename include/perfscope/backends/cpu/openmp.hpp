#include "../../../../backends/cpu/openmp.hpp"
