#include "../../../../backends/cpu/papi.hpp"
