#include "../../../../backends/cpu/system_use.hpp"
