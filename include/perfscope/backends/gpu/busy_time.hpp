#include "../../../../backends/gpu/busy_time.hpp"
