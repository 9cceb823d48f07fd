#include "../../../../../backends/gpu/activity/busy_time.hpp"
