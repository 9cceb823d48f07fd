#include "../../../../backends/cpu/symbols.hpp"
