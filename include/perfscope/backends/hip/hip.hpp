#include "../../../../backends/hip/hip.hpp"
