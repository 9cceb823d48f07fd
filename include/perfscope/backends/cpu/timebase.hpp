#include "../../../../backends/cpu/timebase.hpp"
