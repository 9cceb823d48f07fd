#include "../../../../../backends/cpu/papi/counting.hpp"
