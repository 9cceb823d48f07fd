#include "../../../../backends/cpu/machine.hpp"
