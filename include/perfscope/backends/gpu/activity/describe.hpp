#include "../../../../../backends/gpu/activity/describe.hpp"
