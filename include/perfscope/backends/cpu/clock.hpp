#include "../../../../backends/cpu/clock.hpp"
